"""What a machine keeps for its next process."""

from dataclasses import dataclass
from itertools import count

import numpy as np
import pytest

from viewcone.shared.store.scratch import kept_on_this_machine


@dataclass
class Made:
    number: np.ndarray


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Gives the number of the making that a version came from."""
    monkeypatch.setenv("VIEWCONE_CACHE", str(tmp_path))
    made = (Made(np.array([number])) for number in count(1))
    return lambda version: kept_on_this_machine("thing", version, Made, made.__next__).number[0]


def test_only_the_latest_version_is_kept(ask, tmp_path):
    assert [ask(version) for version in "aabba"] == [1, 1, 2, 2, 3]
    assert [path.name for path in (tmp_path / "thing").iterdir()] == ["a"]


@pytest.mark.parametrize("harm", [lambda data: b"", lambda data: data[:-1] + b"\x01"])
def test_a_damaged_file_is_made_again(ask, tmp_path, harm):
    ask("a")
    (path := tmp_path / "thing" / "a").write_bytes(harm(path.read_bytes()))
    assert [ask("a"), ask("a")] == [2, 2]


def test_it_does_without_a_place_to_write(ask, monkeypatch):
    monkeypatch.setenv("VIEWCONE_CACHE", "/dev/null/cache")
    assert [ask("a"), ask("a")] == [1, 2]
