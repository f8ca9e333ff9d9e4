"""Small upright JPEGs with no metadata. Only a process that may decode photos makes them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewcone.shared.errors import NotFoundError, UnusablePhotoError
from viewcone.shared.photos.regions import Polygon
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.store.store import Store

THUMBNAIL = "thumbnail"
LONGEST_SIDE = 640


@dataclass(frozen=True)
class Thumbnail:
    jpeg: np.ndarray  # (bytes,) uint8


def reduced(data: bytes, longest_side: int = LONGEST_SIDE, blurs: Sequence[Polygon] = ()) -> bytes:
    """A small upright JPEG with these regions blurred, and none of the photo's metadata."""
    from viewcone.shared.photos.masks import blurred  # the server itself needs no decoder
    from viewcone.shared.photos.pixels import decode_colour, jpeg_of

    return jpeg_of(blurred(decode_colour(data, longest_side), blurs))


def thumbnail_of(store: Store, photo: str) -> bytes:
    """A stored photo's thumbnail, which is made and stored when it is first asked for."""

    def derive(data: bytes) -> Thumbnail:
        return Thumbnail(np.frombuffer(reduced(data), np.uint8))

    try:
        made = StepContext(store, THUMBNAIL).derived(photo, THUMBNAIL, Thumbnail, derive)
    except UnusablePhotoError as error:
        raise NotFoundError(f"photo {photo} cannot be shown: {error}") from None
    return made.jpeg.tobytes()
