"""Running a table's rows on a set, and how sure each figure is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy.stats import norm

from benchmarks.papers.cache import Cache
from benchmarks.papers.photo_set import PhotoSet
from benchmarks.papers.study import NotApplicableError, Outcome, Study
from benchmarks.papers.tables import Row
from benchmarks.papers.trials import name_of

_RESAMPLES = 2000


@dataclass
class Result:
    outcomes: list[Outcome] = field(default_factory=list)  # one for each seed
    reason: str | None = None  # why there are none

    def within(self, places: int) -> np.ndarray:
        """(seeds, test photos): whether the right landmark was among so many."""
        return np.array([outcome.places < places for outcome in self.outcomes], float)

    @property
    def milliseconds(self) -> float | None:
        mean = float(np.mean([outcome.milliseconds for outcome in self.outcomes]))
        return None if np.isnan(mean) else mean


Results = dict[tuple[str, str], Result]  # by table and variant


def measure(
    photos: PhotoSet,
    tables: Mapping[str, list[Row]],
    seeds: int,
    kept: Cache,
    on_row: Callable[[str], None],
) -> Results:
    results = {(table, row.variant): Result() for table, rows in tables.items() for row in rows}
    for seed in range(seeds):
        study = Study(photos, kept, seed)
        for table, rows in tables.items():
            for row in rows:
                on_row(f"{photos.folder.name}, seed {seed}, {table}: {row.variant}")
                result, inputs = results[table, row.variant], (photos.digest, name_of(row.trial))
                try:
                    outcome = kept.get(Outcome, partial(row.trial, study), *inputs, seed)
                    result.outcomes.append(outcome)
                except NotApplicableError as error:
                    result.reason = str(error)
    return results


def wilson(share: float, count: int) -> tuple[float, float]:
    """The 95% interval of a share of so many photos. More seeds add no photos."""
    square = float(norm.ppf(0.975)) ** 2 / count
    spread = (square * share * (1 - share) + square**2 / 4) ** 0.5
    middle = share + square / 2
    return (middle - spread) / (1 + square), (middle + spread) / (1 + square)


def paired(gains: np.ndarray) -> tuple[float, float, float]:
    """The mean of (seeds, photos) differences, and its 95% interval when both are resampled."""
    random = np.random.default_rng(0)
    seeds, photos = (
        random.multinomial(count, np.full(count, 1 / count), _RESAMPLES) for count in gains.shape
    )
    means = ((seeds @ gains) * photos).sum(axis=1) / gains.size
    low, high = np.quantile(means, [0.025, 0.975])
    return float(gains.mean()), float(low), float(high)
