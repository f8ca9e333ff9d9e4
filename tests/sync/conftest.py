import random

import pytest
from PIL import Image


@pytest.fixture(scope="module")
def pictures():
    def picture(seed):
        blocks = Image.frombytes("L", (8, 6), random.Random(seed).randbytes(48))
        return blocks.resize((80, 60), Image.Resampling.BICUBIC)

    return [picture(seed) for seed in range(40)]


@pytest.fixture
def folder(tmp_path, pictures):
    for number in range(9):
        path = tmp_path / "photos" / ["Arch", "Bridge", "Chapel"][number // 3] / f"{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        pictures[number].save(path)
    return tmp_path / "photos"


@pytest.fixture
def synced(viewcone, folder):
    viewcone.run("ingest", folder)
    return viewcone
