"""What the scorer is fitted on: the signals that the serving path gives for labelled queries."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.accuracy.catalogues import Catalogue
from benchmarks.accuracy.sets import (
    DISTINCT,
    SETS,
    STRANGERS_TO_FIT,
    TWINS,
    Labelled,
    PhotoSet,
    photos_of,
    pooled,
)
from viewcone.shared.features.local import describe
from viewcone.shared.photos.views import Picture, View
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.evidence import CandidateSignals, Evidence
from viewcone.shared.recognizer.retrieval import Retrieval

# Of a large set, about this many known photos are also asked in thinned catalogues.
_VARIED = 150
_OUTSIDE = 260
# Small catalogues that are trained on their own: so many landmarks, with at most so many photos.
_SMALL = [(1, 1), (1, 3), (1, 15), (2, 2), (2, 10), (3, 5)]
_SMALL_QUERIES = {"known": 8, "left out": 14, "outside": 5}
_MISFILED_SHARE, _MISFILED_QUERIES = 0.1, 50
_POOLED_QUERIES, _POOLED_OUTSIDE = 80, 55


@dataclass(frozen=True)
class Example:
    kind: str  # "known", "left out" (without its landmark), "own" (of `_unknown`) or "outside"
    # "whole", "thinned" by removals, "small" from the start, partly "misfiled", or "pooled" sets
    catalogue: str
    truth: int  # a class, or -1
    by_scorer: dict[str, CandidateSignals]


def kept_examples(work: Path, name: str) -> list[Example]:
    """Pickled, as only this benchmark reads them."""
    examples = []
    for make in (_of_whole_and_thinned, _of_small, _of_misfiled, _of_pooled):
        if not (path := work / "examples" / f"{name}{make.__name__}").exists():
            made = make(work, name, SETS[name](work / name), np.random.default_rng(0))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(list(made)))
        examples += pickle.loads(path.read_bytes())
    return examples


class _Asker:
    def __init__(self, work: Path, photos: Labelled) -> None:
        self.catalogue = Catalogue(work, photos)
        self._method, self.whole = self.catalogue.model({}).method, self.catalogue.current()

    def example(
        self, path: Path, truth: str | None, kind: str, catalogue: str, current: CurrentLandmarks
    ) -> Example:
        data, gallery, network = path.read_bytes(), self._method.gallery, self.catalogue.network
        features = describe(data, gallery.extractor)
        evidence = Evidence(View(1), features, Retrieval(gallery, current), self._method.phrases)
        (picture := Picture(data)).paint_over(evidence.overlay(), gallery.config.overlays.painted)
        colour = np.rot90(picture.colour(network.longest_side), -evidence.found.turns)
        deep = evidence.candidates(network.embed(np.ascontiguousarray(colour)))
        signals = {"local": evidence.candidates(), "embeddings": deep, "patches": deep}
        names = [landmark.name for landmark in current.everything.landmarks]
        return Example(kind, catalogue, names.index(truth) if truth else -1, signals)


def _has_twin(name: str, landmark: str | None) -> bool:
    """Nothing in the pixels could make such a building a stranger."""
    return name in ("town", "twins") and landmark in TWINS


def _of_whole_and_thinned(work: Path, name: str, photos: PhotoSet, random) -> Iterator[Example]:
    asker = _Asker(work, photos_of(photos.train))
    catalogue, example = asker.catalogue, asker.example

    def thinned(wanted: str | None, unwanted: str | None) -> CurrentLandmarks:
        others = [each for each in catalogue.albums if each not in (wanted, unwanted)]
        names = [*filter(None, [wanted]), *random.permutation(others)]
        names, most = names[: random.choice([1, 2, 3, 5, 99])], random.choice([1, 2, 4, 999])
        kept = {id_ for each in names for id_ in random.permutation(catalogue.albums[each])[:most]}
        return catalogue.current(lambda photo, _: photo in kept)

    known = sum(truth is not None for _, truth in photos.test)
    for path, truth in photos.test:
        yield example(path, truth, "known" if truth else "own", "whole", asker.whole)
        if not truth:
            yield example(path, None, "own", "thinned", thinned(None, None))
        elif random.random() < _VARIED / known:
            yield example(path, truth, "known", "thinned", thinned(truth, None))
            if not _has_twin(name, truth):
                without = catalogue.current(lambda _, each, truth=truth: each != truth)
                yield example(path, None, "left out", "whole", without)
                yield example(path, None, "left out", "thinned", thinned(None, truth))
    for number, path in enumerate(random.permutation(STRANGERS_TO_FIT)[:_OUTSIDE]):
        asked = ("whole", asker.whole) if number % 4 else ("thinned", thinned(None, None))
        yield example(path, None, "outside", *asked)


def _of_small(work: Path, name: str, photos: PhotoSet, random) -> Iterator[Example]:
    def some(listed: list, most: int) -> list:
        return [listed[at] for at in random.permutation(len(listed))[:most]]

    train = photos_of(photos.train)
    names = sorted({each for _, each in train if not _has_twin(name, each)})
    if not names:  # all are twins
        return
    for landmarks, most in _SMALL:
        chosen = some(names, landmarks)
        albums = ([it for it in train if it[1] == each] for each in chosen)
        asker = _Asker(work, [photo for album in albums for photo in some(album, most)])
        queries = {
            "known": [it for it in photos.test if it[1] in chosen],
            "left out": [(path, None) for path, truth in photos.test if truth not in chosen],
            "outside": [(path, None) for path in STRANGERS_TO_FIT],
        }
        for kind, count in _SMALL_QUERIES.items():
            for path, truth in some(queries[kind], count):
                yield asker.example(path, truth, kind, "small", asker.whole)


def _of_misfiled(work: Path, name: str, photos: PhotoSet, random) -> Iterator[Example]:
    asker = _Asker(work, photos_of(photos.train))
    current, labels = asker.whole, asker.whole.everything.labels
    for at in random.permutation(len(photos.test))[:_MISFILED_QUERIES]:
        # Never a landmark's only photo, which nothing could outvote.
        movable = labels.photo_counts()[labels.of_photo] > 1
        moved = movable & (random.random(len(movable)) < _MISFILED_SHARE)
        current.everything.labels = labels.changed(
            moved, random.integers(labels.landmark_count, size=moved.sum())
        )
        path, truth = photos.test[at]
        yield asker.example(path, truth, "known" if truth else "own", "misfiled", current)


def _of_pooled(work: Path, name: str, photos: PhotoSet, random) -> Iterator[Example]:
    """Only this set's photos are asked, so a fit that leaves a set out sees none of its queries."""
    if name not in DISTINCT:
        return
    asker, test = _Asker(work, pooled("train")), pooled("test", [name])
    for at in random.permutation(len(test))[:_POOLED_QUERIES]:
        path, truth = test[at]
        yield asker.example(path, truth, "known" if truth else "own", "pooled", asker.whole)
        if truth:
            without = asker.catalogue.current(lambda _, each, truth=truth: each != truth)
            yield asker.example(path, None, "left out", "pooled", without)
    for path in STRANGERS_TO_FIT[DISTINCT.index(name) :: len(DISTINCT)][:_POOLED_OUTSIDE]:
        yield asker.example(path, None, "outside", "pooled", asker.whole)
