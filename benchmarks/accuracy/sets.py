"""The photo sets that accuracy is measured on, and harder ones made from them."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.accuracy.alterations import STAMP, WATERMARK, jpeg, marked
from viewcone.coordinator.demo.town import plan_town, write_town
from viewcone.shared.hashes import photo_id
from viewcone.shared.names import UNKNOWN_FOLDER

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"

_STRANGERS = sorted(DATA.glob("strangers/*.jpg"))
STRANGERS_TO_FIT, STRANGERS_TO_TEST = _STRANGERS[0::2], _STRANGERS[1::2]
# The synthetic buildings that have a double.
TWINS = {building.name for building in plan_town(4)}

Labelled = list[tuple[Path, str | None]]  # None: a stranger


@dataclass(frozen=True)
class PhotoSet:
    train: Path  # a folder to ingest
    test: Labelled


def labelled(folder: str) -> Labelled:
    return photos_of(DATA / folder)


def photos_of(folder: Path) -> Labelled:
    paths = sorted(folder.glob("*/*"))
    return [
        (path, None if path.parent.name == UNKNOWN_FOLDER else path.parent.name) for path in paths
    ]


def filed(work: Path, photos: Labelled) -> Path:
    for number, (path, landmark) in enumerate(photos):
        target = work / "train" / str(landmark) / f"{number}{path.suffix}"
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    return work / "train"


def as_published(name: str, work: Path) -> PhotoSet:
    return PhotoSet(DATA / name / "train", labelled(f"{name}/test"))


def few_shot(work: Path) -> PhotoSet:
    photos = labelled("oxford/test")
    known, strangers = (
        [each for each in photos if each[1]],
        [each for each in photos if not each[1]],
    )
    return PhotoSet(filed(work, known), labelled("oxford/train") + strangers)


def one_photo(buildings: int, work: Path) -> PhotoSet:
    """The first photo of each of stockholm's first buildings. The others are strangers."""
    firsts = {name: path for path, name in reversed(labelled("stockholm/train"))}
    kept = sorted(filter(None, firsts))[:buildings]
    test = [(path, name if name in kept else None) for path, name in labelled("stockholm/test")]
    return PhotoSet(filed(work, [(firsts[name], name) for name in kept]), test)


def swapped(name: str, work: Path) -> PhotoSet:
    """A tenth of the training photos are filed under another landmark, at random."""
    photos, random = labelled(f"{name}/train"), np.random.default_rng(0)
    names = sorted({str(landmark) for _, landmark in photos})
    for index in random.permutation(len(photos))[: len(photos) // 10]:
        path, landmark = photos[index]
        photos[index] = path, str(random.choice([each for each in names if each != landmark]))
    return PhotoSet(filed(work, photos), labelled(f"{name}/test"))


def first_few(name: str, count: int, work: Path) -> PhotoSet:
    """A catalogue of one, two or three landmarks. The set's others are strangers."""
    kept = sorted({str(landmark) for _, landmark in labelled(f"{name}/train")})[:count]
    test = [(path, it if it in kept else None) for path, it in labelled(f"{name}/test")]
    return PhotoSet(filed(work, [it for it in labelled(f"{name}/train") if it[1] in kept]), test)


def watermarked(work: Path) -> PhotoSet:
    """One mark on a third of oxford's training photos, and on every test photo."""
    train = [
        (marked(path, WATERMARK, work) if number % 3 == 0 else path, landmark)
        for number, (path, landmark) in enumerate(labelled("oxford/train"))
    ]
    test = [(marked(path, WATERMARK, work), landmark) for path, landmark in labelled("oxford/test")]
    return PhotoSet(filed(work, train), test)


def stamped(name: str, work: Path) -> PhotoSet:
    """A phone's stamp on the first landmark's photos, on the test photos, and on 100 strangers."""
    photos = labelled(f"{name}/train")
    train = [(marked(path, STAMP, work) if it == photos[0][1] else path, it) for path, it in photos]
    test = [it for it in labelled(f"{name}/test") if it[1]] + [
        (it, None) for it in STRANGERS_TO_TEST[:100]
    ]
    return PhotoSet(filed(work, train), [(marked(path, STAMP, work), it) for path, it in test])


def some(listed: Sequence, most: int, random: np.random.Generator) -> list:
    return [listed[at] for at in random.permutation(len(listed))[:most]]


def thinned(photos: Labelled, names: Sequence[str], most: int, random) -> Labelled:
    """At most so many photos of each of these landmarks."""
    return [it for name in names for it in some([p for p in photos if p[1] == name], most, random)]


def saved(picture: Image.Image, work: Path) -> Path:
    path = work / "made" / f"{photo_id(data := jpeg(picture))}.jpg"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def town(seed: int, work: Path) -> PhotoSet:
    """Sixteen synthetic buildings with the same windows, of which two pairs are identical."""
    if not (work / "test" / UNKNOWN_FOLDER / "31.jpg").exists():
        write_town(work, plan_town(16, seed, look_alikes=2), 6, 4, strangers=32, size=(480, 360))
    return PhotoSet(work / "train", photos_of(work / "test"))


def village(seed: int, buildings: int, twins: int, size: tuple[int, int], work: Path) -> PhotoSet:
    """A few synthetic buildings with the same windows, of which `twins` pairs are identical."""
    if not (work / "test" / UNKNOWN_FOLDER / "19.jpg").exists():
        write_town(
            work, plan_town(buildings, seed, look_alikes=twins), 5, 6, strangers=20, size=size
        )
    return PhotoSet(work / "train", photos_of(work / "test"))


REAL = (
    "oxford",
    "few-shot",
    "terrassa",
    "stockholm",
    "notredame",
    "india",
    "gardens",
    "paintings",
    "shropshire",
    "armenia",
)
DISTINCT = tuple(name for name in REAL if name != "few-shot")
FITTED_ON = (*REAL, "town", "village", "twins")
# A made set's name starts with that of the set that it is made from.
SETS: dict[str, Callable[[Path], PhotoSet]] = {
    **{name: partial(as_published, name) for name in REAL},
    "few-shot": few_shot,
    "town": partial(town, 7),
    "village": partial(village, 9, 5, 0, (640, 480)),
    "twins": partial(village, 10, 2, 1, (480, 360)),
    "another village": partial(village, 0, 4, 0, (400, 300)),
    "another town": partial(town, 8),
    **{
        f"{name}, first {count}": partial(first_few, name, count)
        for name in ("stockholm", "india")
        for count in (1, 2, 3)
    },
    "stockholm, one photo each": partial(one_photo, 50),
    "stockholm, one photo of 15": partial(one_photo, 15),
    "oxford, swapped": partial(swapped, "oxford"),
    "terrassa, swapped": partial(swapped, "terrassa"),
    "oxford, watermarked": watermarked,
    "stockholm, stamped": partial(stamped, "stockholm"),
    "india, stamped": partial(stamped, "india"),
}


def family(name: str) -> str:
    """The photos that a set is made of. No fit that measures it may have seen them."""
    return "oxford" if name == "few-shot" else name.partition(",")[0]


def pooled(part: str, names: Sequence[str] = DISTINCT) -> Labelled:
    """These sets' "train" or "test" photos, for one catalogue of all their landmarks."""
    return [
        (path, landmark and f"{name}: {landmark}")
        for name in names
        for path, landmark in labelled(f"{name}/{part}")
    ]
