"""A `Recognizer` that a release saved still answers. Its store's fixture has the test photos."""

import tarfile
from pathlib import Path

import pytest

from viewcone import Recognizer


@pytest.mark.parametrize("version", [2])
def test_a_saved_recognizer_answers_and_can_be_saved_again(version, tmp_path):
    for name in ("recognizer", "format"):
        with tarfile.open(Path(__file__).with_name(f"{name}-{version}.tar.xz")) as archive:
            archive.extractall(tmp_path, filter="data")
    Recognizer.load(tmp_path / "saved").save(tmp_path / "again")
    queries = sorted(tmp_path.glob("test/*/00.jpg"))
    for recognizer in map(Recognizer.load, (tmp_path / "saved", tmp_path / "again")):
        names = [recognizer.recognize(path).landmark or "_unknown" for path in queries]
        assert names == [path.parent.name for path in queries]
