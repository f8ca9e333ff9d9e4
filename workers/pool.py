"""Local processes that run functions. This is quick to import, so that one can start early."""

import multiprocessing
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from importlib import import_module
from queue import LifoQueue
from typing import TypeVar

from viewcone.workers.memory import importing, keep_memory_level
from viewcone.workers.process import exit_with_parent, tune_task_processes

T = TypeVar("T")

# A wave of at most this many steps starts no new process, which would take longer than they do.
SMALL_WAVE = 2
_FOR_JOBS = "workers.local", "shared.jobs.runner", "shared.pipelines.steps.loader"

_early: list[ProcessPoolExecutor] = []


class PoolClosedError(Exception):
    pass


class Slot:
    """One process. A pool of several would lose all their work when any one of them crashes."""

    def __init__(self, runs_jobs: bool = False) -> None:
        self._runs_jobs = runs_jobs
        self._executor: ProcessPoolExecutor | None = None
        self._lock = threading.Lock()
        self._closed = False

    @property
    def is_started(self) -> bool:
        return self._executor is not None

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        try:
            with self._lock:
                if self._closed:
                    raise PoolClosedError
                if self._runs_jobs and not self._executor:
                    with suppress(IndexError):
                        self._executor = _early.pop()
                self._executor = self._executor or _executor()
                outcome = self._executor.submit(function, *arguments)
            return outcome.result()
        except BrokenProcessPool:
            self._executor = None
            raise

    def close(self) -> None:
        with self._lock:
            executor, self._executor, self._closed = self._executor, None, True
            if executor:
                _kill(executor)


class Pool:
    """Processes start when first needed, and a warm one is preferred."""

    def __init__(self, size: int, runs_jobs: bool = False) -> None:
        self.slots = [Slot(runs_jobs) for _ in range(size)]
        self._idle: LifoQueue[Slot] = LifoQueue()
        for slot in self.slots:
            self._idle.put(slot)

    def width_for(self, steps: int) -> int:
        """How many of a wave's steps to run at once."""
        started = sum(slot.is_started for slot in self.slots)
        return len(self.slots) if steps > SMALL_WAVE else max(started, 1)

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        slot = self._idle.get()
        try:
            return slot.run(function, *arguments)
        finally:
            self._idle.put(slot)


@contextmanager
def head_start() -> Iterator[None]:
    """The first process for jobs imports its libraries while the command still imports its own."""
    tune_task_processes()
    _early.append(_executor())
    _early[-1].submit(_import_for_jobs)
    try:
        yield
    finally:
        while _early:
            _kill(_early.pop())


def _executor() -> ProcessPoolExecutor:
    # Forking a process that has used OpenMP or OpenCV's threads can hang the child.
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _prepare)


def _kill(executor: ProcessPoolExecutor) -> None:
    """Any work may be cut short. Python 3.14 calls this kill_workers."""
    for process in list(executor._processes.values()):
        process.kill()
    executor.shutdown(cancel_futures=True)


def _prepare() -> None:
    # Ctrl-C reaches the whole process group, and is the command's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")  # of broken metadata
    exit_with_parent()
    keep_memory_level()


def _import_for_jobs() -> None:
    with importing():
        for module in _FOR_JOBS:
            import_module(f"viewcone.{module}")
