import os
import shutil
from pathlib import Path

import pytest

from tests.product import REPOSITORY


@pytest.fixture
def poisoned(town, tmp_path):
    """A folder of one landmark with a photo that crashes, and the variables that make it so."""
    folder = tmp_path / "photos" / "Hall"
    shutil.copytree(min((town / "train").iterdir()), folder)
    (folder / "02.jpg").write_bytes((folder / "02.jpg").read_bytes() + b"POISON")
    paths = [Path(__file__).with_name("poison"), REPOSITORY]
    return folder, {"PYTHONPATH": os.pathsep.join(map(str, paths))}
