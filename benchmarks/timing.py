"""Clocks and memory gauges that the benchmarks share."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import psutil

from viewcone.coordinator.actions.jobs import run_to_end
from viewcone.coordinator.actions.recognition import QueryOptions, submit_recognition
from viewcone.coordinator.service import Service
from viewcone.shared.photos.sources import file_source
from viewcone.shared.recognizer.answers import Answer

SAMPLE_INTERVAL_S = 0.05

Row = Sequence[object]


@dataclass
class Cost:
    seconds: float = 0
    peak_mb: float = 0  # of the largest single process


@contextmanager
def measured(own_process: bool = False) -> Iterator[Cost]:
    """Wall time, and the peak resident memory of this process or of any that it started."""
    cost, finished = Cost(), threading.Event()

    def sample() -> None:
        while True:
            this = psutil.Process()
            for process in [this] if own_process else this.children(recursive=True):
                with suppress(psutil.Error):
                    # Just after a fork, a child still shows its parent's memory.
                    if own_process or process.cmdline() != this.cmdline():
                        cost.peak_mb = max(cost.peak_mb, process.memory_info().rss / 1e6)
            if finished.wait(SAMPLE_INTERVAL_S):
                return

    sampler = threading.Thread(target=sample)
    sampler.start()
    started = time.perf_counter()
    try:
        yield cost
    finally:
        cost.seconds = time.perf_counter() - started
        finished.set()
        sampler.join()


def private_mib(pid: int) -> float:
    """Of a process and all that it started. Mapped files do not count."""
    root, total = psutil.Process(pid), 0
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_info()
            total += memory.rss - memory.shared
    return total / 2**20


def seconds(action: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def shown(time: float) -> str:
    return f"{time:.1f} s" if time >= 1 else f"{time * 1000:.0f} ms"


def ask(service: Service, photo: Path, options: QueryOptions | None = None) -> Answer:
    """One photo as a job of its own, from its file to its answer."""
    job = submit_recognition(service.store, [file_source(photo)], options or QueryOptions())
    return run_to_end(service, job).result.answers[0]


def photos_in(folder: Path, strangers: bool = False) -> list[Path]:
    """A labelled folder's photos of known landmarks, or its strangers."""
    return [path for path in sorted(folder.glob("*/*")) if strangers == ("_unknown" in path.parts)]


def print_table(headings: Sequence[str], rows: Iterable[Row]) -> None:
    """As Markdown, the way the docs hold it."""
    for row in chain([headings, ["---"] * len(headings)], rows):
        print("|", " | ".join(map(str, row)), "|", flush=True)
