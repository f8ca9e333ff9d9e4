"""Which mapped files this machine has found intact, so that not every process reads them whole."""

import shutil
import time
from contextlib import suppress
from os import stat_result
from pathlib import Path

from viewcone.shared import hashes
from viewcone.shared.store.folder import PRIVATE

# A failing disk changes a file without a trace, so no finding stands for longer than this.
PERIOD_S = 7 * 24 * 3600


def state_of(status: stat_result) -> str:
    """It changes with any write. Unlike `st_mtime`, no program can set `st_ctime` back."""
    return hashes.digest(status.st_dev, status.st_ino, status.st_ctime_ns, status.st_size)


def is_verified(cache: Path, status: stat_result) -> bool:
    try:
        return _mark(cache, status).exists()
    except OSError:
        return False


def note_verified(cache: Path, status: stat_result) -> None:
    mark = _mark(cache, status)
    with suppress(OSError):  # it is then read again
        if not mark.parent.exists():
            cache.mkdir(PRIVATE, parents=True, exist_ok=True)
            shutil.rmtree(mark.parents[1], ignore_errors=True)
            mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()


def _mark(cache: Path, status: stat_result) -> Path:
    return cache / "verified" / f"{time.time() // PERIOD_S:.0f}" / state_of(status)
