"""Unsorted piles made from the photo sets, with the signals of their pairs of photos."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.accuracy.catalogues import KeptParts, remembering_extractors
from benchmarks.accuracy.sets import (
    DISTINCT,
    SETS,
    STRANGERS_TO_FIT,
    Labelled,
    photos_of,
    some,
    thinned,
)
from viewcone.shared.config import TrainingOptions
from viewcone.shared.features.weights import PINNED
from viewcone.shared.hashes import photo_id
from viewcone.shared.labelling.links import compare_in_memory
from viewcone.shared.scoring.evidence import Signals

# These have about one training photo of each landmark, so their piles take the test photos too.
SPARSE = ("paintings", "shropshire", "armenia")
# Landmarks, photos of each, and strangers.
SMALL = ((1, 8, 0), (2, 2, 0), (2, 6, 2), (3, 12, 4), (5, 8, 0), (8, 4, 8), (16, 3, 0))
LOOK_ALIKES = 6
SAMPLES = 5  # of 40 of notredame's photos


@dataclass(frozen=True)
class Pile:
    paths: list[Path]
    places: np.ndarray  # (photos,) each one's landmark by number. A stranger has its own.
    signals: list[Signals]
    vectors: np.ndarray


def kept_piles(work: Path, name: str) -> dict[str, Pile]:
    if not (path := work / "piles" / f"{name}.pickle").exists():
        piles = {title: _matched(work, photos) for title, photos in _choices(work, name)}
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(pickle.dumps(piles))
    return pickle.loads(path.read_bytes())


def _choices(work: Path, name: str) -> Iterator[tuple[str, Labelled]]:
    photo_set, random = SETS[name](work / name), np.random.default_rng(0)
    training, tests = photos_of(photo_set.train), [it for it in photo_set.test if it[1]]
    yield "whole", training + tests * (name in SPARSE)
    names = sorted({str(landmark) for _, landmark in tests})
    for landmarks, each, strangers in SMALL:
        known = thinned(training + tests, some(names, landmarks, random), each, random)
        others = [(path, None) for path in some(STRANGERS_TO_FIT, strangers, random)]
        yield f"{landmarks} of {each}", known + others
    for each in (6, 16) if name not in SPARSE else ():
        yield (
            f"thinned to {each}",
            thinned(tests + training, names[:24], each, np.random.default_rng(each)),
        )
    # Synthetic buildings share their windows, and a tiny pile has no other landmark to show that.
    for number in range(LOOK_ALIKES * (name not in DISTINCT)):
        own = np.random.default_rng(number)
        yield f"look-alikes {number}", thinned(training, some(names, 2, own), 2 + number % 2, own)
    for number in range(SAMPLES * (name == "notredame")):
        yield f"forty {number}", some(training, 40, random)


def _matched(work: Path, photos: Labelled) -> Pile:
    by_id = dict(sorted((photo_id(path.read_bytes()), (path, name)) for path, name in photos))
    network = remembering_extractors(cache := work / "cache")
    memory = KeptParts(lambda id_: by_id[id_][0].read_bytes(), lambda _: network, folder=cache)
    places = np.unique([name or id_ for id_, (_, name) in by_id.items()], return_inverse=True)[1]
    paths = [path for path, _ in by_id.values()]
    return Pile(
        paths, places, *compare_in_memory(list(by_id), TrainingOptions(deep=PINNED), memory)
    )
