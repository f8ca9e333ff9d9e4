"""A folder's training and test photos."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from viewcone.shared import hashes
from viewcone.shared.errors import BadInputError, UnreadablePhotoError
from viewcone.shared.photos.folders import find_labelled
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.tags import Tags


@dataclass(frozen=True)
class Photo:
    path: Path
    id: str
    landmark: str
    tags: Tags


@dataclass(frozen=True)
class PhotoSet:
    folder: Path
    train: list[Photo]
    test: list[Photo]

    @cached_property
    def landmarks(self) -> list[str]:
        return sorted({photo.landmark for photo in self.train})

    @cached_property
    def digest(self) -> str:
        splits = self.train, self.test
        return hashes.digest([[[photo.id, photo.landmark] for photo in split] for split in splits])

    def labels(self, photos: list[Photo]) -> np.ndarray:
        """(photos,) indices into `landmarks`."""
        return np.array([self.landmarks.index(photo.landmark) for photo in photos], int)

    def photos_of(self, landmark: str) -> list[Photo]:
        return [photo for photo in self.train if photo.landmark == landmark]


def read_photo_set(folder: Path) -> PhotoSet:
    """The papers know no strangers, so `_unknown/` is left out."""
    photos = PhotoSet(folder.resolve(), _photos_in(folder / "train"), _photos_in(folder / "test"))
    trained = {photo.id: photo.path for photo in photos.train}
    for photo in photos.test:
        if photo.landmark not in photos.landmarks:
            raise BadInputError(f"{photo.path}: its landmark has no training photo")
        if photo.id in trained:
            raise BadInputError(f"{photo.path} is also the training photo {trained[photo.id]}")
    return photos


def _photos_in(folder: Path) -> list[Photo]:
    found = find_labelled([folder])
    for path, problem in found.problems:
        raise BadInputError(f"{path}: {problem}")
    photos = [_read(file.path, file.landmark) for file in found.photos if file.landmark]
    if not photos:
        raise BadInputError(f"there are no photos of landmarks in {folder}")
    return photos


def _read(path: Path, landmark: str) -> Photo:
    data = path.read_bytes()
    try:
        return Photo(path, hashes.photo_id(data), landmark, read_header(data).tags)
    except UnreadablePhotoError as error:
        raise BadInputError(f"{path}: {error}") from None
