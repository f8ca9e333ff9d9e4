"""The catalogue's photos that have nearly a given fingerprint."""

from collections.abc import Iterator, Sequence

import numpy as np

from viewcone.shared.catalogue.records import Photo
from viewcone.shared.features.copies import SAME_PICTURE, differences


def near_duplicates(
    fingerprints: Sequence[str], photos: Sequence[Photo], most_bits: int = SAME_PICTURE
) -> Iterator[list[Photo]]:
    """For each fingerprint, those of `photos` that differ from it in at most so many bits."""
    known = [photo for photo in photos if photo.fingerprint]
    for bits in differences(fingerprints, [photo.fingerprint or "" for photo in known]):
        yield [known[index] for index in np.flatnonzero(bits <= most_bits)]
