"""The photo sets that accuracy is measured on, and harder ones made from them."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from viewcone.shared.names import UNKNOWN_FOLDER

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

Labelled = list[tuple[Path, str | None]]  # None: a stranger


@dataclass(frozen=True)
class PhotoSet:
    train: Path  # a folder to ingest
    test: Labelled


def labelled(folder: str) -> Labelled:
    paths = sorted((DATA / folder).glob("*/*"))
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


def watermarked(work: Path) -> PhotoSet:
    """One mark on a third of oxford's training photos, and on every test photo."""
    train = [
        (stamped(path, work) if number % 3 == 0 else path, landmark)
        for number, (path, landmark) in enumerate(labelled("oxford/train"))
    ]
    test = [(stamped(path, work), landmark) for path, landmark in labelled("oxford/test")]
    return PhotoSet(filed(work, train), test)


def stamped(path: Path, work: Path) -> Path:
    picture = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
    ImageDraw.Draw(picture).text(
        (picture.width - 12, picture.height - 12),
        "© CITY ARCHIVE\nphoto collection 1887",
        anchor="rd",
        font_size=28,
        stroke_width=2,
        stroke_fill="black",
    )
    target = work / "stamped" / path.parent.name / f"{path.stem}.jpg"
    target.parent.mkdir(parents=True, exist_ok=True)
    picture.save(target, quality=90)
    return target


SETS: dict[str, Callable[[Path], PhotoSet]] = {
    "oxford": partial(as_published, "oxford"),
    "few-shot": few_shot,
    "terrassa": partial(as_published, "terrassa"),
    "stockholm": partial(as_published, "stockholm"),
    "notredame": partial(as_published, "notredame"),
    "one-photo": partial(one_photo, 50),
    "one-photo-15": partial(one_photo, 15),
    "oxford-swapped": partial(swapped, "oxford"),
    "terrassa-swapped": partial(swapped, "terrassa"),
    "oxford-watermarked": watermarked,
}
