"""A folder's training and test photos."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from viewcone.coordinator.inputs.folders import find_labelled
from viewcone.shared.context.tags import Tags
from viewcone.shared.errors import BadInputError, UnreadablePhotoError
from viewcone.shared.photos.header import read_header
from viewcone.shared.store import keys

# So that one much photographed landmark does not decide a validation.
_VALIDATION_PHOTOS = 20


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
        return keys.digest([[[photo.id, photo.landmark] for photo in split] for split in splits])

    def labels(self, photos: list[Photo]) -> np.ndarray:
        """(photos,) indices into `landmarks`."""
        return np.array([self.landmarks.index(photo.landmark) for photo in photos], int)

    def photos_of(self, landmark: str) -> list[Photo]:
        return [photo for photo in self.train if photo.landmark == landmark]

    def validation(self) -> "PhotoSet":
        """Training photos alone: each landmark's first half trains, and its second is asked.

        The halves go by file name, which keeps most bursts of near copies on one side.
        """
        train, test = [], []
        for photos in map(self.photos_of, self.landmarks):
            half = (len(photos) + 1) // 2
            asked = np.linspace(half, len(photos) - 1, min(len(photos) - half, _VALIDATION_PHOTOS))
            train += photos[:half]
            test += [photos[round(index)] for index in asked]
        if not test:
            raise BadInputError(f"{self.folder}: no landmark has a second photo to validate on")
        return replace(self, train=train, test=test)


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
        return Photo(path, keys.photo_id(data), landmark, read_header(data).tags)
    except UnreadablePhotoError as error:
        raise BadInputError(f"{path}: {error}") from None
