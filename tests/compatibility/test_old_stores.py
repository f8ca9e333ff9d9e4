"""A store of every format so far opens whole."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.compatibility.record import answers
from tests.product import Viewcone
from viewcone.shared.store.seal import FORMAT


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_an_old_store_lists_answers_and_trains(version, tmp_path):
    with tarfile.open(Path(__file__).with_name(f"format-{version}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    expected = json.loads((tmp_path / "expected.json").read_text())
    viewcone = Viewcone.embedded(tmp_path / "store")

    for name, then in expected["lists"].items():
        # A later release may add fields.
        for old, new in zip(then, viewcone.json(name), strict=True):
            assert {field: new[field] for field in old} == old
    viewcone.run("store", "check")
    for model, then in expected["answers"].items():
        assert answers(viewcone, tmp_path, model) == then
    assert viewcone.json("train")[0]["published"]
