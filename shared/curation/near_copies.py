"""Finding the stored photos that show the same picture as others."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.records import Photo
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.features.copies import SAME_PICTURE, differences, fingerprint, is_crop
from viewcone.shared.features.extractors import DEFAULT_EXTRACTOR
from viewcone.shared.features.local import Features
from viewcone.shared.photos.pixels import decode_grey
from viewcone.shared.store import keys
from viewcone.shared.store.arrays import load_arrays
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.store import Store

# Pairs whose features are compared, at a few milliseconds each. Fingerprints are compared in full.
MOST_PAIRS = 3000


@dataclass(frozen=True)
class Appearance:
    fingerprint: str
    features: Features
    landmark: str | None  # where a crop is most likely filed


def appearance_of(store: Store, photo_id: str, data: bytes | None) -> Appearance:
    """From what the store has worked out already, or else from `data` or the stored photo."""
    photo = read_catalogue(store).photos.get(photo_id)
    if photo and photo.fingerprint:
        with suppress(LostObjectError):
            return Appearance(photo.fingerprint, _features(store, photo), photo.landmark)
    grey = decode_grey(data or store.original(photo_id), DEFAULT_EXTRACTOR.longest_side)
    landmark = photo.landmark if photo else None
    return Appearance(fingerprint(grey), DEFAULT_EXTRACTOR.extract(grey), landmark)


def near_copies(
    store: Store, catalogue: Catalogue, appearances: Sequence[Appearance]
) -> list[Photo]:
    photos = [
        each
        for each in (*catalogue.photos.values(), *catalogue.checks.values())
        if each.fingerprint
    ]
    fingerprints = [photo.fingerprint or "" for photo in photos]
    landmarks = np.array([photo.landmark or "" for photo in photos])
    found: set[int] = set()
    every = differences([appearance.fingerprint for appearance in appearances], fingerprints)
    for appearance, bits in zip(appearances, every, strict=True):
        found.update(np.flatnonzero(bits <= SAME_PICTURE))
        likeliest = np.lexsort([bits, landmarks != (appearance.landmark or "")])
        for index in likeliest[: max(1, MOST_PAIRS // len(appearances))]:
            with suppress(LostObjectError):
                if is_crop(appearance.features, _features(store, photos[index]), DEFAULT_EXTRACTOR):
                    found.add(index)
    return [photos[index] for index in sorted(found)]


def _features(store: Store, photo: Photo) -> Features:
    return load_arrays(store, keys.per_photo(DEFAULT_EXTRACTOR.name, photo.id), Features)
