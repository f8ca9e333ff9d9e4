"""Putting a set's test photos to its catalogue, through the product's own `Model.answer`."""

import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.accuracy import things
from benchmarks.accuracy.alterations import ALTERATIONS, jpeg, opened, side_by_side
from benchmarks.accuracy.catalogues import Catalogue
from benchmarks.accuracy.sets import (
    DATA,
    DISTINCT,
    REAL,
    SETS,
    STRANGERS_TO_TEST,
    Labelled,
    family,
    photos_of,
    pooled,
    saved,
    some,
    thinned,
)
from benchmarks.retagging import CONTEXTS, Retagging, untagged
from viewcone.shared.config import Fitted
from viewcone.shared.context.place import Place
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.tags import Tags
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.method import Query
from viewcone.shared.recognizer.model import Model

ALTERED_PHOTOS = 20  # of each set
LEFT_OUT_PHOTOS = 150
THINGS = things.car, things.person, things.sign, things.scaffolding
PHOTOS_A_THING = 6  # of each set, of known landmarks, and as many of other places
FOREIGN_PHOTOS = 100
INDIA, INDIANA = (
    Place(latitude=27.2, longitude=78),
    Tags(latitude=41.7, longitude=-86.2, accuracy_m=5),
)


class Outcome(NamedTuple):
    is_known: bool
    is_right: bool  # its first candidate
    is_named: bool
    confidence: float


Outcomes = dict[str, list[Outcome]]  # by how the photos were asked
Fits = dict[str, Fitted]  # by the family that each left out


def outcome(
    model: Model,
    current: CurrentLandmarks,
    photo: bytes,
    truth: str | None,
    retag: Retagging = untagged,
) -> Outcome:
    tags = retag(read_header(photo).tags)
    answer = model.answer(Query(photo, tags, use_context=tags.position is not None), current)
    is_right = answer.candidates[0].landmark == truth
    return Outcome(truth is not None, is_right, answer.landmark is not None, answer.confidence)


def outcomes(
    model: Model, current: CurrentLandmarks, photos: Iterable, retag: Retagging = untagged
) -> list[Outcome]:
    return [outcome(model, current, path.read_bytes(), truth, retag) for path, truth in photos]


def prepared(
    work: Path, fits: Fits, name: str
) -> tuple[Catalogue, Model, CurrentLandmarks, Labelled]:
    photos = SETS[name](work / name)
    catalogue = Catalogue(work, photos_of(photos.train))
    return catalogue, catalogue.model(fits[family(name)]), catalogue.current(), photos.test


def as_they_are(work: Path, fits: Fits, name: str) -> Outcomes:
    catalogue, model, current, test = prepared(work, fits, name)
    found = {"default": outcomes(model, current, test)}
    if name in REAL or name.startswith("another"):
        found["--no-deep"] = outcomes(
            catalogue.model(fits[family(name)], deep=False), current, test
        )
    if name in ("notredame", "another town"):
        found |= {title: outcomes(model, current, test, retag) for title, retag in CONTEXTS.items()}
    if name.startswith("india, first"):
        in_india = catalogue.current(places=lambda _: INDIA)
        found["asked from Indiana"] = outcomes(model, in_india, test, lambda _: INDIANA)
    return found


def strangers(work: Path, fits: Fits, name: str) -> Outcomes:
    catalogue, model, current, test = prepared(work, fits, name)
    left_out = [
        outcome(
            model,
            catalogue.current(lambda _, it, truth=truth: it != truth),
            path.read_bytes(),
            None,
        )
        for path, truth in _spread(test, LEFT_OUT_PHOTOS)
    ]
    outside = outcomes(model, current, ((path, None) for path in STRANGERS_TO_TEST))
    return {"outside": outside, "left out": left_out}


def altered(work: Path, fits: Fits, name: str) -> Outcomes:
    _, model, current, test = prepared(work, fits, name)
    photos, found = [(opened(path), truth) for path, truth in _spread(test, ALTERED_PHOTOS)], {}
    for title, alter in ALTERATIONS.items():
        random = np.random.default_rng(0)
        found[title] = [
            outcome(model, current, jpeg(alter(it, random, STRANGERS_TO_TEST)), truth)
            for it, truth in photos
        ]
    random = np.random.default_rng(0)
    found["From afar"] = [
        outcome(model, current, jpeg(things.from_afar(it, STRANGERS_TO_TEST, random)), truth)
        for it, truth in photos
    ]
    found["Two side by side"] = []
    for (first, one), (second, other) in zip(photos, photos[9:] + photos[:9], strict=True):
        if one != other:
            answer = model.answer(Query(jpeg(side_by_side([first, second]))), current)
            names = {each.landmark for each in answer.visible}
            # Both listed is right. Listing only one of them is a miss, and not a wrong name.
            is_wrong = bool(names - {one, other})
            found["Two side by side"].append(
                Outcome(True, not is_wrong, is_wrong or len(names) == 2, answer.confidence)
            )
    return found


def with_things(work: Path, fits: Fits, name: str) -> Outcomes:
    """Each thing is in three of one landmark's five photos, or in all if it has fewer."""
    photos, random = SETS[name](work / name), np.random.default_rng(list(name.encode()))
    asked = sorted({truth for _, truth in photos.test if truth})
    names = some(asked, min(20, 2 * len(asked) // 3 + 1), random)
    train = thinned(photos_of(photos.train), names, 5, random)
    made = {
        host: make(STRANGERS_TO_TEST, random) for host, make in zip(names, THINGS, strict=False)
    }

    def with_thing(path: Path, host: str) -> Path:
        return saved(things.pasted(opened(path), made[host], random), work)

    earlier = ([landmark for _, landmark in train[:at]] for at in range(len(train)))
    littered = [
        (with_thing(path, it) if it in made and before.count(it) < 3 else path, it)
        for (path, it), before in zip(train, earlier, strict=True)
    ]
    clean, dirty, found = Catalogue(work, train), Catalogue(work, littered), {}
    for host, make in zip(made, THINGS, strict=True):
        known = some([it for it in photos.test if it[1] in names], PHOTOS_A_THING, random)
        others = some([it for it in photos.test if it[1] not in names], PHOTOS_A_THING, random)
        queries = [
            (with_thing(path, host), it if it in names else None) for path, it in known + others
        ]
        for title, each in ((make.__name__, dirty), (f"{make.__name__}, clean catalogue", clean)):
            found[title] = outcomes(each.model(fits[family(name)]), each.current(), queries)
    return found


def drawn_bus(work: Path, fits: Fits, name: str) -> Outcomes:
    folder, script = work / "same-bus", DATA / "reported-2" / "same-bus" / "make.py"
    subprocess.run([sys.executable, script, DATA / name, folder], check=True)
    queries = [(path, path.stem) for path in sorted(folder.glob("known/*"))]
    queries += [(path, None) for path in sorted(folder.glob("strangers/*"))]
    train = photos_of(folder / "train")
    clean = [(DATA / name / "train" / landmark / path.name, landmark) for path, landmark in train]
    catalogues = {
        "drawn bus": Catalogue(work, train),
        "drawn bus, clean catalogue": Catalogue(work, clean),
    }
    return {
        title: outcomes(it.model(fits[name]), it.current(), queries)
        for title, it in catalogues.items()
    }


def together(work: Path, fits: Fits, name: str) -> Outcomes:
    """One catalogue of every set's landmarks."""
    catalogue, test = Catalogue(work, pooled("train")), _spread(pooled("test", [name]), 999)
    return {"together": outcomes(catalogue.model(fits[name]), catalogue.current(), test)}


def cities(work: Path, fits: Fits, name: str) -> Outcomes:
    """That one catalogue, as a key sees it whose scope is this set."""
    catalogue = Catalogue(work, pooled("train"))
    model, current = catalogue.model(fits[name]), catalogue.within(f"{name}: ")
    elsewhere = _spread(pooled("test", [it for it in DISTINCT if it != name]), FOREIGN_PHOTOS)
    _, own_model, own, test = prepared(work, fits, name)
    return {
        "scoped": outcomes(model, current, pooled("test", [name])),
        "its own catalogue": outcomes(own_model, own, test),
        "other cities' photos": outcomes(model, current, ((it, None) for it, _ in elsewhere)),
    }


def _spread(photos: Labelled, most: int) -> Labelled:
    known = [each for each in photos if each[1]]
    return [known[at] for at in np.unique(np.linspace(0, len(known) - 1, most, dtype=int))]
