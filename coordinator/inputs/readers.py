"""Reading files from outside in another process, whose crash harms nothing.

A parser that runs out of memory may abort its process, and no check beforehand foresees every way
in which a small file can ask for much. So a table's process has an allowance, too.
"""

import os
import re
import resource
import time
from collections.abc import Callable, Iterator
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from viewcone.coordinator.inputs.limits import MIB, most_memory_bytes, most_seconds
from viewcone.shared.errors import BadInputError, UnreadablePhotoError
from viewcone.workers.pool import Pool

T = TypeVar("T")

_STDERR = 2


class Readers:
    """Processes that start when first needed. One that crashes is replaced."""

    def __init__(self, processes: int = 1, timed: bool = True) -> None:
        self._pool, self._timed = Pool(processes), timed

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        try:
            return self._pool.run(function, *arguments)
        except BrokenProcessPool:
            raise UnreadablePhotoError("the photo crashed the process that read it") from None

    def parse(self, parser: Callable[..., T], table: bytes, *arguments: object) -> T:
        """`parser(table, *arguments)`, within the allowance for a table of this size."""
        memory_bytes = most_memory_bytes(len(table))
        seconds = most_seconds(len(table)) if self._timed else None
        try:
            return self._pool.run(_within, memory_bytes, seconds, parser, table, *arguments)
        except (BrokenProcessPool, MemoryError):
            limit = f"{memory_bytes // MIB:,} MiB of memory"
            limit += f" or {seconds} s" if seconds else ""
            raise BadInputError(
                f"reading it takes more than {limit}, the limit for a file of its size. "
                "Look for a stray cell far from the table, or for cells that are repeated"
            ) from None

    def close(self) -> None:
        for slot in self._pool.slots:
            slot.close()


def parse_apart(parser: Callable[..., T], table: bytes, *arguments: object) -> T:
    """Parses in a new process, for a command. It has no time limit, as rows may open photos."""
    with closing(Readers(timed=False)) as readers:
        return readers.parse(parser, table, *arguments)


def _within(
    memory_bytes: int, seconds: int | None, function: Callable[..., T], *arguments: object
) -> T:
    with ExitStack() as limits:
        limits.enter_context(_quiet_aborts())
        if seconds:
            limits.enter_context(_limited(resource.RLIMIT_CPU, int(time.process_time()) + seconds))
        if in_use := _data_bytes():
            limits.enter_context(_limited(resource.RLIMIT_DATA, in_use + memory_bytes))
        return function(*arguments)


def _data_bytes() -> int | None:
    """The size of this process's data. Only Linux reports it, or enforces a limit on it."""
    with suppress(OSError):
        if found := re.search(rb"VmData:\s*(\d+) kB", Path("/proc/self/status").read_bytes()):
            return 1024 * int(found[1])
    return None


@contextmanager
def _limited(kind: int, most: int) -> Iterator[None]:
    soft, hard = resource.getrlimit(kind)
    resource.setrlimit(kind, (most if soft == resource.RLIM_INFINITY else min(most, soft), hard))
    try:
        yield
    finally:
        resource.setrlimit(kind, (soft, hard))


@contextmanager
def _quiet_aborts() -> Iterator[None]:
    """An abort would print a message of its own, and leave a core file."""
    stderr = os.dup(_STDERR)
    try:
        with Path(os.devnull).open("wb") as nowhere, _limited(resource.RLIMIT_CORE, 0):
            os.dup2(nowhere.fileno(), _STDERR)
            yield
    finally:
        os.dup2(stderr, _STDERR)
        os.close(stderr)
