import pytest

from tests.in_process import InlineSlot
from viewcone.workers import pool


@pytest.fixture(autouse=True)
def tables_are_read_in_this_process(monkeypatch):
    """These tests read thousands, and a process takes half a second to start."""
    monkeypatch.setattr(pool, "Slot", InlineSlot)
