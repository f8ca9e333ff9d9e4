"""Whether a worker's memory is level."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from benchmarks.timing import private_mib
from viewcone.workers.timers import repeating

# Of the last quarter to the second. In the first, libraries load and caches fill.
MOST_GROWTH = 1.05
SAMPLE_INTERVAL_S = 1


class MemoryWatch:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._samples: dict[int, list[float]] = defaultdict(list)

    @contextmanager
    def during(self, round_: int) -> Iterator[None]:
        samples = self._samples[round_]
        with repeating(lambda: samples.append(private_mib(self._pid)), SAMPLE_INTERVAL_S):
            yield

    def of_round(self, round_: int) -> float:
        return float(np.median(self._samples[round_]))

    def by_quarter(self) -> list[float]:
        rounds = [self.of_round(round_) for round_ in self._samples]
        return [float(quarter.mean()) for quarter in np.array_split(rounds, 4)]

    def is_level(self) -> bool:
        _, second, _, last = self.by_quarter()
        return last <= MOST_GROWTH * second
