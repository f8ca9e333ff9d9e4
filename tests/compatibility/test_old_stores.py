"""A store of every released format opens whole."""

import json
import re
import tarfile
from pathlib import Path

import pytest

from tests.compatibility.record import answers
from tests.product import Viewcone
from viewcone.shared.store import keys
from viewcone.shared.store.seal import FORMAT

RELEASED_FORMATS = [1]


def formats_in(folder):
    """Of the marker and the records. A release refuses any that is later than its own."""
    sealed = (folder / key for key in (keys.MARKER, *keys.EVERY_RECORD))
    return {int(re.search(rb"format=(\d+)", path.read_bytes())[1]) for path in sealed}


@pytest.mark.parametrize("version", RELEASED_FORMATS)
def test_an_old_store_lists_answers_and_trains(version, tmp_path):
    with tarfile.open(Path(__file__).with_name(f"format-{version}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    expected = json.loads((tmp_path / "expected.json").read_text())
    viewcone = Viewcone.embedded(tmp_path / "store")
    kept = {Path(photo["photo"]).parent.name for photo in expected["lists"]["photos"]}
    shown = sorted(folder.name for folder in tmp_path.glob("test/[!_]*"))

    def check_answers():
        for model, then in expected["answers"].items():
            for name, old, new in zip(shown, then, answers(viewcone, tmp_path, model), strict=True):
                # A removed landmark got another's name then, and may be "unknown" now.
                assert new == old or (name not in kept and new[0] is None)

    for name, then in expected["lists"].items():
        # A later release may add fields.
        for old, new in zip(then, viewcone.json(name), strict=True):
            assert {field: new[field] for field in old} == old
    check_answers()
    viewcone.run("store", "export", tmp_path / "export")
    assert formats_in(tmp_path / "store") == {version}

    viewcone.run("store", "check")
    assert formats_in(tmp_path / "store") == {FORMAT}
    check_answers()
    assert viewcone.json("train")[0]["published"]
    check_answers()
