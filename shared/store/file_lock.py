"""Processes of one machine take turns, where that only saves work."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def turn(lock_file: Path, patience_s: float, look_interval_s: float = 0.05) -> Iterator[None]:
    """Hold the lock, or after `patience_s` go on without it, as its holder may be paused."""
    lock = FileLock(lock_file)
    with suppress(Timeout):
        lock.acquire(patience_s, look_interval_s)
    try:
        yield
    finally:
        lock.release()
