"""Keeping two commands on one machine from doing the same job at once, which only wastes time."""

# Neither `Path` nor `FileLock`, which uses it: Python 3.12 would keep every job's id for good.
# ruff: noqa: PTH108

import fcntl
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from viewcone.workers.timers import RENEWALS, repeating

LOOK_INTERVAL_S = 0.1
# A wait that is shorter than this is not reported.
QUIET_S = 0.5


class JobLock:
    """The kernel frees it when its holder dies. A holder that is paused stops renewing it."""

    def __init__(self, job_id: str, stall_s: float) -> None:
        self._path, self._stall_s = f"{tempfile.gettempdir()}/viewcone-{job_id}.lock", stall_s

    @contextmanager
    def held(self, while_waiting: Callable[[], object]) -> Iterator[None]:
        with open(self._path, "ab", opener=_without_links) as file:
            began = time.time()
            while time.time() < max(began, os.fstat(file.fileno()).st_mtime) + self._stall_s:
                with suppress(BlockingIOError):
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                time.sleep(LOOK_INTERVAL_S)
                if time.time() > began + QUIET_S:
                    while_waiting()
            with repeating(self._renew, self._stall_s / RENEWALS):
                yield

    def remove(self) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._path)

    def _renew(self) -> None:
        with suppress(FileNotFoundError):
            os.utime(self._path)


def _without_links(path: str, flags: int) -> int:
    """Any account may write to the temporary folder, and so could plant a link there."""
    return os.open(path, flags | os.O_NOFOLLOW, 0o600)
