"""Print docs/performance.md's table: each feature's time through each interface, and its floor.

The floor is decoding and OpenCV's SIFT for the photos that a feature is given, on all the cores.
For a feature that looks at no pixels, it is the start of a Python that does nothing.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.features.interfaces import Photos, opened
from benchmarks.speed.floor import floor
from benchmarks.timing import Row, print_table, seconds, shown
from viewcone.workers.process import tune_task_processes

INTERFACES = "Command", "Python", "HTTP", "Cluster"
REPEATS = 5


class Feature(NamedTuple):
    title: str
    method: str
    photos: Callable[[Photos], list[Path]] = lambda _: []  # whose pixels it has to look at
    is_repeated: bool = False
    takes_a_photo: bool = False


# In the order in which they are run on one store.
FEATURES = [
    Feature("Ingest and train", "learn", lambda it: it.train),
    Feature("Train, nothing changed", "train", is_repeated=True),
    Feature("Recognise a photo", "recognize", lambda it: it.known[:1], True, True),
    Feature("Recognise the test folder", "recognize_all", lambda it: it.test),
    Feature("List landmarks", "list_landmarks", is_repeated=True),
    Feature("Edit a landmark", "edit", is_repeated=True, takes_a_photo=True),
    Feature("Inspect a photo", "inspect", is_repeated=True, takes_a_photo=True),
    Feature("Audit", "audit", lambda it: it.train),
    Feature("Hold out", "hold_out", lambda it: it.train),
    Feature("Label the test folder", "label", lambda it: it.test),
    Feature("Add a photo and retrain", "add", lambda it: it.known[:1]),
    Feature("Export the store", "export"),
]


def timed(feature: Feature, interface: object, photos: Photos) -> float | None:
    """The median, if it is repeated. None if this interface lacks it."""
    if not (method := getattr(interface, feature.method, None)):
        return None
    some = photos.known[:: len(photos.known) // REPEATS][: REPEATS if feature.is_repeated else 1]
    return np.median([seconds(method, *[it][: feature.takes_a_photo]) for it in some])


def floors(photos: Photos) -> list[float]:
    start = min(seconds(subprocess.run, [sys.executable, "-c", ""]) for _ in range(REPEATS))
    cores, every = len(os.sched_getaffinity(0)), photos.train + photos.test
    with ProcessPoolExecutor(cores, multiprocessing.get_context("spawn")) as pool:
        each = dict(zip(every, pool.map(seconds, [floor] * len(every), every), strict=True))
    usual = np.median(list(each.values()))
    counted = (feature.photos(photos) for feature in FEATURES)
    return [sum(map(each.get, it)) / cores if it[1:] else usual if it else start for it in counted]


def rows(photos: Photos, names: list[str], release: Path | None, scratch: Path) -> Iterator[Row]:
    columns = {}
    for name in names:
        with opened(name, photos, scratch / name, release) as interface:
            columns[name] = [timed(feature, interface, photos) for feature in FEATURES]
    tune_task_processes()  # only now, as a program that imports Viewcone has no such settings
    for feature, *times in zip(FEATURES, floors(photos), *columns.values(), strict=True):
        yield feature.title, *(shown(it) if it else "" for it in times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a folder with train/ and test/")
    parser.add_argument("--only", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--release", type=Path, help="an earlier release's `viewcone` command")
    arguments = parser.parse_args()
    names = arguments.only + ["Release"] * bool(arguments.release)
    with tempfile.TemporaryDirectory() as scratch:
        table = rows(Photos(arguments.set.resolve()), names, arguments.release, Path(scratch))
        print_table([arguments.set.name, "Floor", *names], table)


if __name__ == "__main__":
    main()
