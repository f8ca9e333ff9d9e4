"""The real sets among fabricated distractors, at two sizes.

WORK is that of benchmarks.accuracy, and also keeps the two stores. `retraining` changes them.
"""

import argparse
import multiprocessing
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.accuracy.__main__ import by_set
from benchmarks.accuracy.sets import DISTINCT, STRANGERS_TO_FIT
from benchmarks.country import asking, million
from benchmarks.country.building import REALLY_TRAINED, build_country
from benchmarks.timing import Row, measured, print_table
from tests.product import Viewcone
from viewcone.shared.store import keys
from viewcone.workers.process import tune_task_processes

SPAWNING = multiprocessing.get_context("spawn")
PARTS = ("build", "accuracy", "memory", "queries", "retraining", "million")


def in_a_new_process(function: Callable, *arguments: object):
    with ProcessPoolExecutor(1, SPAWNING) as worker:
        return worker.submit(function, *arguments).result()


def row(title: str, values: Sequence[float], form: str = ",.0f") -> Row:
    return title, *(format(each, form) for each in values), f"{values[-1] / values[0]:.2f}"


def build(work: Path, countries: dict[int, Viewcone]) -> Iterator[Row]:
    costs = []
    for size, country in countries.items():
        shutil.rmtree(country.settings.store, ignore_errors=True)
        costs.append(build_country(country, size, work))
    yield row("Largest process in training, MB", [cost.peak_mb for cost in costs])
    for title, prefix in (
        ("Segments", keys.SEGMENTS),
        ("Parts", keys.PARTS),
        ("Pages", keys.PAGES),
    ):
        sizes = [
            sum(entry.size for entry in country.store().entries(prefix)) / size / 1000
            for size, country in countries.items()
        ]
        yield row(f"{title}, kB a photo", sizes, ".1f")


def memory_of(country: Viewcone, count: int) -> np.ndarray:
    """(processes, 2): each one's own MB, and its share of the mapped ones."""
    barriers = [SPAWNING.Barrier(count + 1) for _ in range(2)]
    processes = [
        SPAWNING.Process(target=asking.serve, args=(country, *barriers)) for _ in range(count)
    ]
    for process in processes:
        process.start()
    barriers[0].wait()
    found = np.array([asking.memory_mb(process.pid) for process in processes])
    barriers[1].wait()
    for process in processes:
        process.join()
    return found


def memory(_: Path, countries: dict[int, Viewcone]) -> Iterator[Row]:
    one, four = ([memory_of(each, count) for each in countries.values()] for count in (1, 4))
    yield row("A process's private memory, MB", [each[:, 0].max() for each in four])
    yield row("Index memory of one process, MB", [each[:, 1].sum() for each in one])
    yield row("… of four together", [each[:, 1].sum() for each in four])


def queries(_: Path, countries: dict[int, Viewcone]) -> Iterator[Row]:
    for kind, times in in_a_new_process(asking.query_times, list(countries.values())).items():
        yield row(f"Median query, ms: {kind}", times)
    firsts = [
        [in_a_new_process(asking.first_answer, it) for it in countries.values()] for _ in "123"
    ]
    yield row("A new process's first answer, s", np.median(firsts, axis=0), ".2f")


def retraining(_: Path, countries: dict[int, Viewcone]) -> Iterator[Row]:
    costs = []
    with tempfile.TemporaryDirectory() as folder:
        for number, photo in enumerate(STRANGERS_TO_FIT[:100]):
            (landmark_folder := Path(folder, REALLY_TRAINED[number % len(REALLY_TRAINED)])).mkdir(
                exist_ok=True
            )
            shutil.copy(photo, landmark_folder)
        for country in countries.values():
            with measured() as cost:
                country.run("ingest", folder)
                country.run("train", timeout=None)
            costs.append(cost)
    yield row("Adding 100 photos and retraining, s", [cost.seconds for cost in costs], ".1f")
    yield row("… its largest process, MB", [cost.peak_mb for cost in costs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    tune_task_processes()
    work = arguments.work.resolve()
    countries = {size: Viewcone.embedded(work / f"country-{size}") for size in arguments.sizes}
    for part in arguments.only:
        if part == "accuracy":
            largest = countries[max(countries)]
            by_set(
                {name: in_a_new_process(asking.accuracy, work, largest, name) for name in DISTINCT}
            )
        elif part == "million":
            headings = "First shortlist", "Median", "The network", "Of an exact one's, found %"
            print_table(headings, in_a_new_process(million.first_stage, work))
        else:
            rows = globals()[part](work, countries)
            print_table(["Photos", *(f"{size:,}" for size in countries), "Ratio"], rows)


if __name__ == "__main__":
    main()
