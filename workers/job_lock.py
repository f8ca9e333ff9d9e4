"""Keeping two commands on one machine from doing the same job at once, which only wastes time."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from viewcone.workers.timers import RENEWALS, repeating

LOOK_INTERVAL_S = 0.5


class JobLock:
    """The kernel frees it when its holder dies. A holder that is paused stops renewing it."""

    def __init__(self, job_id: str, stall_s: float) -> None:
        self._lock = Path(tempfile.gettempdir(), f"viewcone-{job_id}.lock")
        self._renewed, self._stall_s = self._lock.with_suffix(".alive"), stall_s

    @contextmanager
    def held(self, while_waiting: Callable[[], object]) -> Iterator[None]:
        lock, since = FileLock(self._lock), time.time()
        while not lock.is_locked and time.time() < since + self._stall_s:
            try:
                lock.acquire(LOOK_INTERVAL_S)
            except Timeout:
                while_waiting()
                with suppress(FileNotFoundError):
                    since = self._renewed.stat().st_mtime
        self._renewed.touch()
        try:
            with repeating(self._renew, self._stall_s / RENEWALS):
                yield
        finally:
            lock.release()

    def remove(self) -> None:
        for path in (self._lock, self._renewed):
            path.unlink(missing_ok=True)

    def _renew(self) -> None:
        with suppress(FileNotFoundError):
            os.utime(self._renewed)
