"""A writer to a folder that is paused, as by Ctrl-Z, holds nobody up and overwrites nothing."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.product import PATIENCE_S
from viewcone.shared.store import folder, keys
from viewcone.shared.store.folder import FolderBackend


class Pausing(FolderBackend):
    """Stops in its turn, between comparing the versions and moving its file in."""

    def __init__(self, root):
        super().__init__(root)
        self.paused, self.resumed = threading.Event(), threading.Event()

    def _move_in(self, staged, key):
        self.paused.set()
        assert self.resumed.wait(PATIENCE_S)
        super()._move_in(staged, key)


@pytest.mark.parametrize(("key", "sleeper_wins"), [("record", False), ("another", True)])
def test_others_write_meanwhile(tmp_path, key, sleeper_wins):
    sleeper, other = Pausing(tmp_path), FolderBackend(tmp_path)
    with ThreadPoolExecutor(1) as thread:
        late = thread.submit(sleeper.put_if, "record", b"late", None)
        assert sleeper.paused.wait(PATIENCE_S)
        assert other.put_if(key, b"meanwhile", None)
        sleeper.resumed.set()
        assert late.result() == sleeper_wins
    assert other.get(key).data == b"meanwhile"
    assert list(other.entries(keys.INCOMING)) == []


def test_writers_that_never_wait_for_their_turn_lose_no_change(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "TURN_PATIENCE_S", 0)
    backend = FolderBackend(tmp_path)
    backend.put("count", b"")

    def add_one(_):
        while not backend.put_if("count", (seen := backend.get("count")).data + b"x", seen.version):
            pass

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(add_one, range(200)))
    assert len(backend.get("count").data) == 200
