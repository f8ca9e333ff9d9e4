"""Train on the real sets among more and more synthetic landmarks, and compare.

WORK keeps the photos and their features, so a second run only trains and asks.
"""

import argparse
import multiprocessing
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.city.asking import TAGGED, UNTAGGED, Asked, Outcome, ask_all
from benchmarks.city.building import build_city, train_on
from benchmarks.city.plot import draw
from benchmarks.timing import Cost, Row, measured, print_table
from viewcone.shared.models.manifest import load_manifest
from viewcone.shared.store import keys
from viewcone.shared.store.store import Store
from viewcone.workers.process import tune_task_processes


def rows(photos: list[int], trainings: list[Cost], asked: Asked) -> Iterator[Row]:
    def row(title: str, values: Sequence[float], form: str = ",.0f") -> Row:
        return title, *(format(each, form) for each in values), f"{values[-1] / values[0]:.2f}"

    yield row("Reference photos", photos)
    yield row("Training, s", [cost.seconds for cost in trainings])
    yield row("Its largest process, MB", [cost.peak_mb for cost in trainings])
    yield row("Loading the model, s", asked.load_seconds, ".1f")
    yield row("The model in memory, MB", asked.model_mb)
    for title, group in asked.groups.items():
        yield row(f"{title} ({len(group.by_model[0])}), ms", group.milliseconds)
        if group.strangers:
            yield "… named", *(sum(each.named for each in own) for own in group.by_model), ""
        else:
            yield "… top-1, named rightly, recall %", *map(_shares, group.by_model), ""


def _shares(own: Sequence[Outcome]) -> str:
    counts = [(each.right, each.right and each.named, each.shortlisted) for each in own]
    return ", ".join(f"{100 * share:.1f}" for share in np.mean(counts, axis=0))


def bytes_under(store: Store, prefix: str) -> int:
    return sum(entry.size for entry in store.backend.entries(prefix))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("real_sets", type=Path, nargs="*", help="folders with train/ and test/")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 400, 1000])
    parser.add_argument("--plot", type=Path, metavar="PNG")
    arguments = parser.parse_args()
    tune_task_processes()
    sizes = sorted(arguments.sizes)
    city = build_city(arguments.work, sizes[-1], arguments.real_sets)
    store = city.viewcone.store()
    store.backend.delete_under(keys.PARTS)

    models, trainings = [], []
    for size in sizes:
        smaller_models = bytes_under(store, keys.PARTS)
        with measured() as cost:
            models.append(train_on(city, size))
        trainings.append(cost)
    # In a new process, which has a worker's allocator settings.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
        asked = worker.submit(ask_all, city, models).result()

    snapshots = (load_manifest(store, model).design.current for model in models)
    photos = [len(snapshot.labels()) for snapshot in snapshots]
    headings = ["Synthetic landmarks", *(f"{size:,}" for size in sizes), "Ratio"]
    print_table(headings, rows(photos, trainings, asked))
    for prefix in (keys.ORIGINALS, keys.PER_PHOTO, keys.PARTS, keys.RECORDS):
        size = bytes_under(store, prefix) - smaller_models * (prefix == keys.PARTS)
        print(f"{prefix} {size / photos[-1] / 1000:.1f} kB a photo")
    if arguments.plot:
        queries = [TAGGED, UNTAGGED, *(real.name for real in city.real_sets[:1])]
        panels = {
            "Training, seconds": {"": [cost.seconds for cost in trainings]},
            "Median query, ms": {title: asked.groups[title].milliseconds for title in queries},
            "Memory, MB": {
                "Largest process in training": [cost.peak_mb for cost in trainings],
                "The loaded model": asked.model_mb,
            },
        }
        draw(photos, panels, arguments.plot)


if __name__ == "__main__":
    main()
