from pathlib import Path

import pytest

from tests.compatibility.interface import interface

RELEASES = sorted(Path(__file__).parent.glob("names-*.txt"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_every_name_of_a_release_is_still_there(release):
    now, lines = interface(), release.read_text(encoding="utf-8").splitlines()
    then = {subject: set(names.split()) for subject, names in (it.split("\t") for it in lines)}
    assert then.keys() - now.keys() == set()
    assert {it: names - now[it] for it, names in then.items() if names - now[it]} == {}
