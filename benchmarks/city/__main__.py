"""Train on the real sets among 100 synthetic landmarks and among 1,000, and compare.

WORK keeps the photos and their features. Queries go to both models in turn, in this process.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import Retagging, moved
from benchmarks.city.building import City, build_city, train_on
from benchmarks.timing import measured, photos_in, print_table
from shared.context.tags import NO_TAGS
from shared.jobs.workshop import Workshop
from shared.photos.header import read_header
from shared.recognition.loading import loaded_model
from shared.store import keys
from shared.vision.extraction import describe
from shared.vision.features import MATCHING_RECIPE


@dataclass(frozen=True)
class Outcome:
    seconds: float
    right: bool
    named: bool
    shortlisted: bool  # whether any photo of the right landmark was verified


def outcomes(
    workshop: Workshop, models: Sequence[str], photo: Path, retag: Retagging
) -> Iterator[Outcome]:
    """One for each model. The features are extracted once, and their time counts for each."""
    started = time.perf_counter()
    data = photo.read_bytes()
    features, tags = describe(data, MATCHING_RECIPE), retag(read_header(data).tags)
    extraction = time.perf_counter() - started
    for model_id in models:
        started = time.perf_counter()
        model, standing = loaded_model(workshop, model_id)
        inquiry = model.recogniser.inquire(features, None, tags, standing)
        verdict = model.recogniser.decide(inquiry)
        seconds = extraction + time.perf_counter() - started
        names = [landmark.name for landmark in inquiry.roster.landmarks]
        truth = photo.parent.name
        shortlisted = truth in names and bool(inquiry.found.matches_of(names.index(truth)))
        yield Outcome(
            seconds, verdict.findings[0].landmark.name == truth, verdict.named, shortlisted
        )


def query_rows(city: City, models: Sequence[str]) -> Iterator[Sequence[str]]:
    workshop, test = Workshop(city.viewcone.store(), "city"), city.folder / "test"
    untagged: Retagging = lambda _: NO_TAGS  # noqa: E731
    groups: list[tuple[str, list[Path], Retagging]] = [
        ("Synthetic, tagged", photos_in(test), lambda tags: tags),
        ("Synthetic, untagged", photos_in(test), untagged),
        ("Synthetic, tags 5 km off", photos_in(test), moved(5000)),
        ("Synthetic strangers, tagged", photos_in(test, True), lambda tags: tags),
    ]
    for real in city.real_sets:
        groups.append((real.name, photos_in(real / "test"), untagged))
        groups.append((f"{real.name} strangers", photos_in(real / "test", True), untagged))
    list(outcomes(workshop, models, groups[0][1][0], untagged))
    for title, photos, retag in groups:
        if photos:
            by_model = list(
                zip(*(outcomes(workshop, models, p, retag) for p in photos), strict=True)
            )
            times = [np.median([each.seconds for each in own]) for own in by_model]
            cells = [
                f"{median * 1000:.0f} ms; {_score(own, 'strangers' in title)}"
                for median, own in zip(times, by_model, strict=True)
            ]
            yield f"{title} ({len(photos)})", *cells, f"{times[-1] / times[0]:.2f}"


def _score(own: Sequence[Outcome], strangers: bool) -> str:
    if strangers:
        return f"{sum(each.named for each in own)} named"
    top1, recall = np.mean([(each.right, each.shortlisted) for each in own], axis=0)
    return f"top-1 {top1:.1%}, recall {recall:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("real_sets", type=Path, nargs="*", help="folders with train/ and test/")
    parser.add_argument("--sizes", type=int, nargs=2, default=[100, 1000])
    arguments = parser.parse_args()
    threadpool_limits(1)
    cv2.setNumThreads(1)
    city = build_city(arguments.work, arguments.sizes[-1], arguments.real_sets)
    store = city.viewcone.store()
    store.backend.delete_under(keys.PARTS)

    models, costs = [], []
    for size in arguments.sizes:
        with measured() as cost:
            models.append(train_on(city, size))
        costs.append(cost)
    small, large = costs
    training = [f"{cost.seconds:.0f} s; {cost.peak_mb:.0f} MB" for cost in costs]
    print_table(
        ["", *(f"{size:,} synthetic landmarks" for size in arguments.sizes), "Time ratio"],
        chain(
            [("Training; largest process", *training, f"{large.seconds / small.seconds:.1f}")],
            query_rows(city, models),
        ),
    )
    photos = len(store.keys_under(keys.ORIGINALS))
    for prefix in (keys.ORIGINALS, keys.PER_PHOTO, keys.PARTS, keys.RECORDS):
        size = sum(entry.size for entry in store.backend.entries(prefix))
        print(f"{prefix} {size / photos / 1000:.1f} kB a photo")
    print(
        f"This process, with both models loaded: {psutil.Process().memory_info().rss / 1e6:.0f} MB"
    )


if __name__ == "__main__":
    main()
