"""Keeping a process that lives for months from creeping up in memory."""

import ctypes
import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

INTERVAL_S = 60


def keep_memory_level() -> None:
    """Call this once in a process, after any fork."""

    def repeat() -> None:
        while True:
            time.sleep(INTERVAL_S)
            release_memory()

    threading.Thread(target=repeat, daemon=True).start()


@contextmanager
def importing() -> Iterator[None]:
    """What is imported stays to the end, so looking for garbage among it is a waste of time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def release_memory() -> None:
    # An exception's traceback is a cycle that holds its frames' data. Among the libraries' many
    # objects, Python seldom looks for old cycles by itself.
    gc.collect()
    # glibc keeps each thread's arena at its largest ever, and threads come and go.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
