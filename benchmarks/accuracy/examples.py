"""What the scorer is fitted on: the signals that the serving path gives for labelled queries."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.accuracy.catalogues import Catalogue
from benchmarks.accuracy.sets import SETS, STRANGERS_TO_FIT, TWINS, photos_of
from viewcone.shared.features.local import describe
from viewcone.shared.photos.tags import NO_TAGS
from viewcone.shared.photos.views import Picture, View
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.evidence import CandidateSignals, Evidence
from viewcone.shared.recognizer.query_context import QueryContext

# Of a large set, about this many known photos are also asked in other catalogues.
_VARIED = 150
_OUTSIDE = 260


@dataclass(frozen=True)
class Example:
    kind: str  # "known", "left out" (without its landmark), "own" (of `_unknown`) or "outside"
    is_reduced: bool  # whether it was put to a few landmarks, or a few photos of each
    truth: int  # a class, or -1
    by_scorer: dict[str, CandidateSignals]


def kept_examples(work: Path, name: str) -> list[Example]:
    """Pickled, as only this benchmark reads them."""
    if not (path := work / "examples" / name).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(_examples(work, name)))
    return pickle.loads(path.read_bytes())


def _examples(work: Path, name: str) -> list[Example]:
    photos, random = SETS[name](work / name), np.random.default_rng(0)
    catalogue = Catalogue(work, photos_of(photos.train))
    method, whole = catalogue.model({}).method, catalogue.current()

    def reduced(wanted: str | None, unwanted: str | None) -> CurrentLandmarks:
        others = [each for each in catalogue.albums if each not in (wanted, unwanted)]
        names = [*filter(None, [wanted]), *random.permutation(others)][
            : random.choice([1, 2, 3, 5, 99])
        ]
        most = random.choice([1, 2, 4, 999])
        kept = {id_ for each in names for id_ in random.permutation(catalogue.albums[each])[:most]}
        return catalogue.current(lambda photo, _: photo in kept)

    def example(
        path: Path, truth: str | None, kind: str, current: CurrentLandmarks, is_reduced: bool
    ) -> Example:
        data, gallery, network = path.read_bytes(), method.gallery, catalogue.network
        around = QueryContext(current, NO_TAGS, gallery.config.context).neighbourhood
        evidence = Evidence(
            View(1), describe(data, gallery.extractor), gallery, method.phrases, current, around
        )
        colour = np.rot90(Picture(data).colour(network.longest_side), -evidence.found.turns)
        deep = evidence.candidates(network.embed(np.ascontiguousarray(colour)))
        signals = {
            "local": evidence.candidates(),
            "embeddings": replace(deep, scorer="embeddings"),
            "patches": deep,
        }
        names = [landmark.name for landmark in current.landmarks]
        return Example(kind, is_reduced, names.index(truth) if truth else -1, signals)

    def queries() -> Iterator[tuple[Path, str | None, str, CurrentLandmarks, bool]]:
        known = sum(truth is not None for _, truth in photos.test)
        for path, truth in photos.test:
            yield path, truth, "known" if truth else "own", whole, False
            if not truth:
                yield path, None, "own", reduced(None, None), True
            elif random.random() < _VARIED / known:
                yield path, truth, "known", reduced(truth, None), True
                if (name, truth in TWINS) != (
                    "town",
                    True,
                ):  # nothing in its pixels could make it a stranger
                    without = catalogue.current(lambda _, name, truth=truth: name != truth)
                    yield path, None, "left out", without, False
                    yield path, None, "left out", reduced(None, truth), True
        for number, path in enumerate(random.permutation(STRANGERS_TO_FIT)[:_OUTSIDE]):
            yield (
                path,
                None,
                "outside",
                whole if number % 4 else reduced(None, None),
                not number % 4,
            )

    return [example(*query) for query in queries()]
