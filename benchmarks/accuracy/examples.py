"""What the scorers are fitted on: the signals that the cascade gives for labelled queries."""

import pickle
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.linalg import block_diag

from benchmarks.accuracy import things
from benchmarks.accuracy.alterations import ALTERATIONS, jpeg, opened, side_by_side
from benchmarks.accuracy.catalogues import Catalogue, remembering_extractors
from benchmarks.accuracy.sets import (
    DATA,
    DISTINCT,
    SETS,
    STRANGERS_TO_FIT,
    TWINS,
    Labelled,
    photos_of,
    pooled,
    saved,
    some,
    thinned,
)
from viewcone.shared.config import DEFAULT, Fitted
from viewcone.shared.features.embedding import embed_photo
from viewcone.shared.index.regions import rivals_among
from viewcone.shared.photos.tags import NO_TAGS
from viewcone.shared.photos.views import Picture
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.scoring.fitting import fit_movers

# Small catalogues that are trained on their own: so many landmarks, with at most so many photos.
_SMALL = [(1, 1), (1, 3), (1, 15), (2, 2), (2, 10), (3, 5), (3, 12)]
_THINGS = [things.car, things.person, things.sign, things.scaffolding, things.poster, things.stamp]


@dataclass(frozen=True)
class Example:
    """One query. The arrays have a row for each candidate in each of its views."""

    kind: str  # "known", "left out" (without its landmark), "own" (of `_unknown`) or "outside"
    lesson: str  # the function below that made it
    names: list[str]
    signals: np.ndarray  # (rows, names)
    labels: np.ndarray
    is_true: np.ndarray
    # What has another part of the photo to itself may well be there too, and teaches nothing.
    contends: np.ndarray
    rivals: np.ndarray  # (rows, rows) within each view


def kept_examples(work: Path, name: str) -> list[Example]:
    return [each for lesson in LESSONS for each in kept_lesson(work, name, lesson)]


def kept_lesson(work: Path, name: str, lesson: Callable[..., Iterator[Example]]) -> list[Example]:
    """Pickled, as only this benchmark reads them."""
    if not (path := work / "examples" / f"{name} {lesson.__name__}").exists():
        photos = SETS[name](work / name)
        teacher = Teacher(work, name, lesson.__name__, photos_of(photos.train), photos.test)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(list(lesson(teacher))))
    return pickle.loads(path.read_bytes())


@cache
def movers(work: Path) -> list[float]:
    network, grids, masks = remembering_extractors(work / "cache"), [], []
    for photo in STRANGERS_TO_FIT:
        grids.append(grid := embed_photo(photo.read_bytes(), network).patches)
        masks.append(mask := np.zeros(grid.shape[:2], bool))
        for box in (box for path, *_, box in things.boxes(DATA) if path == photo):
            left, top, right, bottom = np.rint(box * (mask.shape[::-1] * 2)).astype(int)
            mask[top:bottom, left:right] = True
    return fit_movers(grids, masks)


class Teacher:
    """Asks one set's photos of a catalogue, through every view that the cascade would take."""

    def __init__(self, work: Path, name: str, lesson: str, train: Labelled, test: Labelled) -> None:
        self.work, self.name, self.lesson, self.train, self.test = work, name, lesson, train, test
        self.random = np.random.default_rng(list(f"{name} {lesson}".encode()))
        self.landmarks = sorted({landmark for _, landmark in train})
        self.known = [each for each in test if each[1]]

    def some(self, listed, most: int) -> list:
        return some(listed, most, self.random)

    def learn(self, photos: Labelled) -> None:
        self.catalogue = Catalogue(self.work, photos)
        unfitted = Fitted(scorers={}, things={}, movers=movers(self.work), least_cosine=-1)
        self._model = self.catalogue.model(unfitted)
        self._cascade = self._model.cascade

    def can_leave_out(self, landmark: str | None) -> bool:
        """Nothing in the pixels could make a building with a double a stranger."""
        return not (self.name in ("town", "twins") and landmark in TWINS)

    def without(self, landmark: str) -> CurrentLandmarks:
        return self.catalogue.current(lambda _, each: each != landmark)

    def ask(
        self,
        photo: Path | bytes,
        kind: str,
        truth: str | None = None,
        current: CurrentLandmarks | None = None,
        also_shown: Collection[str] = (),
    ) -> Example:
        current, data = (
            current or self.catalogue.current(),
            photo.read_bytes() if isinstance(photo, Path) else photo,
        )
        looks = self._cascade.run(Picture(data), NO_TAGS, current, certain=np.inf)
        names = sorted(looks[0].signals)
        signals = np.vstack([np.column_stack([it.signals[name] for name in names]) for it in looks])
        labels = np.array([each.label for look in looks for each in look.candidates])
        shown = np.array([current.landmark(label).name for label in labels])
        is_true, contends = shown == truth, ~np.isin(shown, list(also_shown))
        if is_true.any() and self.lesson not in WITH_THINGS:  # a thing is never the landmark
            clearest = np.argmax(is_true * (1 + signals[:, names.index("support")]))
            regions = [region for look in looks for region in look.regions]
            contends &= is_true | rivals_among(regions, DEFAULT.regions)[clearest]
        rivals = block_diag(*(look.rivals for look in looks))
        return Example(
            kind, self.lesson, names, np.float32(signals), labels, is_true, contends, rivals
        )


def whole(teacher: Teacher) -> Iterator[Example]:
    teacher.learn(teacher.train)
    for at, (path, truth) in enumerate(teacher.some(teacher.known, 220)):
        yield teacher.ask(path, "known", truth)
        if at < 130 and teacher.can_leave_out(truth):
            yield teacher.ask(path, "left out", None, teacher.without(truth))
    yield from (teacher.ask(path, "own") for path, truth in teacher.test if not truth)
    yield from (teacher.ask(path, "outside") for path in teacher.some(STRANGERS_TO_FIT, 60))


def thinned_out(teacher: Teacher) -> Iterator[Example]:
    """Most landmarks, or most of their photos, have been removed."""
    teacher.learn(teacher.train)
    photos_by_landmark, random = teacher.catalogue.photos_by_landmark, teacher.random

    def only(wanted: str | None, unwanted: str | None) -> CurrentLandmarks:
        others = [each for each in photos_by_landmark if each not in (wanted, unwanted)]
        names = [*filter(None, [wanted]), *random.permutation(others)]
        names, most = names[: random.choice([1, 2, 3, 5, 10, 99])], random.choice([1, 2, 4, 999])
        kept = {id_ for each in names for id_ in teacher.some(photos_by_landmark[each], most)}
        return teacher.catalogue.current(lambda photo, _: photo in kept)

    for path, truth in teacher.some(teacher.known * 3, 80):
        yield teacher.ask(path, "known", truth, only(truth, None))
        if teacher.can_leave_out(truth):
            yield teacher.ask(path, "left out", None, only(None, truth))
    for path in teacher.some(STRANGERS_TO_FIT, 20):
        yield teacher.ask(path, "outside", None, only(None, None))


def small(teacher: Teacher) -> Iterator[Example]:
    names = list(filter(teacher.can_leave_out, teacher.landmarks))
    for landmarks, most in _SMALL if names else []:
        chosen = teacher.some(names, landmarks)
        teacher.learn(thinned(teacher.train, chosen, most, teacher.random))
        for path, truth in teacher.some([it for it in teacher.test if it[1] in chosen], 8):
            yield teacher.ask(path, "known", truth)
        for path, _ in teacher.some([it for it in teacher.test if it[1] not in chosen], 16):
            yield teacher.ask(path, "left out")
        yield from (teacher.ask(path, "outside") for path in teacher.some(STRANGERS_TO_FIT, 3))


def misfiled(teacher: Teacher) -> Iterator[Example]:
    """An eighth of the photos are under any landmark. Never one's first, which may be its only."""
    names, random = teacher.some(teacher.landmarks, 12), teacher.random
    photos = thinned(teacher.train, names, 12, random)
    for at in range(len(photos) - 1, 0, -1):
        if photos[at][1] == photos[at - 1][1] and random.random() < 1 / 8:
            photos[at] = photos[at][0], str(random.choice(names))
    teacher.learn(photos)
    for path, truth in teacher.some([it for it in teacher.test if it[1] in names], 50):
        yield teacher.ask(path, "known", truth)


def among_all_sets(teacher: Teacher) -> Iterator[Example]:
    """Only this set's photos are asked, so a fit that leaves a set out sees none of its queries."""
    if teacher.name not in DISTINCT:
        return
    teacher.learn(pooled("train"))
    for path, truth in teacher.some(pooled("test", [teacher.name]), 35):
        yield teacher.ask(path, "known" if truth else "own", truth)
        if truth:
            yield teacher.ask(path, "left out", None, teacher.without(truth))
    yield from (teacher.ask(path, "outside") for path in teacher.some(STRANGERS_TO_FIT, 15))


def with_things(teacher: Teacher) -> Iterator[Example]:
    """Each thing is in most photos of one landmark or of several, and then in any query."""
    random, asked = teacher.random, sorted({truth for _, truth in teacher.known})
    names = teacher.some(asked, 14)
    photos = thinned(teacher.train, names, 5, random)
    known = [each for each in teacher.known if each[1] in names]
    made = [
        (make(STRANGERS_TO_FIT, random), random.uniform(0.05, 0.25), random.random() ** 2)
        for make in _THINGS * 2
    ]

    def with_thing(path: Path, thing: int) -> Path:
        picture, share, wear = made[thing]
        return saved(things.pasted(opened(path), picture, random, share, wear), teacher.work)

    hosts = {name: int(random.integers(len(made))) for name in names}
    teacher.learn(
        [
            (with_thing(path, hosts[it]) if random.random() < 0.7 else path, it)
            for path, it in photos
        ]
    )
    for thing in teacher.some(list(hosts.values()) * 50, 45):
        [(path, truth)], [host] = (
            teacher.some(known, 1),
            teacher.some([it for it in hosts if hosts[it] == thing], 1),
        )
        yield teacher.ask(query := with_thing(path, thing), "known", truth)
        if hosts[truth] != thing and teacher.can_leave_out(truth):
            alone = teacher.catalogue.current(lambda _, each, host=host: each == host)
            yield teacher.ask(
                query, "left out", None, teacher.without(truth) if random.random() < 0.7 else alone
            )
        if random.random() < 0.4:
            yield teacher.ask(with_thing(random.choice(STRANGERS_TO_FIT), thing), "outside")


def altered(teacher: Teacher) -> Iterator[Example]:
    teacher.learn(teacher.train)
    for title, alter in list(ALTERATIONS.items())[1:]:
        for path, truth in teacher.some(
            teacher.known, {"Panorama": 3, "360°": 2, "Mirrored": 20}.get(title, 7)
        ):
            photo = jpeg(alter(opened(path), teacher.random, STRANGERS_TO_FIT))
            yield teacher.ask(photo, "known", truth)
            if teacher.can_leave_out(truth):
                yield teacher.ask(photo, "left out", None, teacher.without(truth))
    for _ in range(5):
        paths, both = zip(*teacher.some(teacher.known, 2), strict=True)
        photo = jpeg(side_by_side(list(map(opened, paths))))
        yield from (teacher.ask(photo, "known", it, None, set(both) - {it}) for it in both)
    for path, truth in teacher.some(teacher.known, 10):  # far too small
        (picture := opened(path)).thumbnail([int(teacher.random.integers(30, 200))] * 2)
        yield teacher.ask(jpeg(picture), "known", truth)
        if teacher.can_leave_out(truth):
            yield teacher.ask(jpeg(picture), "left out", None, teacher.without(truth))


def from_afar(teacher: Teacher) -> Iterator[Example]:
    teacher.learn(teacher.train)
    for path, truth in teacher.some(teacher.known, 16):
        photo = jpeg(things.from_afar(opened(path), STRANGERS_TO_FIT, teacher.random))
        yield teacher.ask(photo, "known", truth)
        if teacher.can_leave_out(truth):
            yield teacher.ask(photo, "left out", None, teacher.without(truth))


def stamped(teacher: Teacher) -> Iterator[Example]:
    """A stamp is all that a query shares with one landmark, whose photos may hold little else."""
    random = teacher.random
    for shape in ((640, 480), (640, 250)):
        stamp, names = things.stamp([], random), teacher.some(teacher.landmarks, 4)
        plain = [things.texture(random) for _ in range(3)]

        def marked(picture: Image.Image, stamp=stamp, shape=shape) -> Path:
            return saved(things.pasted(picture.resize(shape), stamp, random), teacher.work)

        photos = thinned(teacher.train, names, 4, random)
        teacher.learn(photos + [(marked(picture), "stamped") for picture in plain])
        for path in teacher.some(STRANGERS_TO_FIT, 3):
            yield teacher.ask(marked(opened(path)), "outside")
            yield teacher.ask(marked(things.texture(random)), "outside")


def of_nothing(teacher: Teacher) -> Iterator[Example]:
    teacher.learn(thinned(teacher.train, teacher.some(teacher.landmarks, 4), 5, teacher.random))
    for _ in range(8):
        yield teacher.ask(jpeg(things.texture(teacher.random)), "outside")


LESSONS = (
    whole,
    with_things,
    stamped,
    of_nothing,
    small,
    thinned_out,
    misfiled,
    from_afar,
    altered,
    among_all_sets,
)
WITH_THINGS = with_things.__name__, stamped.__name__
