"""Decodes a photo to upright 8-bit pixels, at no more than the size asked for."""

import zlib
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from shared.errors import UnreadablePhotoError
from shared.photos.container import opened, pending_orientation

_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_JPEG_END = b"\xff\xd9"


def decode_grey(data: bytes, longest_side: int) -> NDArray[np.uint8]:
    """Brightness, shape (height, width): upright, reduced to `longest_side`, never enlarged."""
    return np.array(_decode(data, "L", longest_side))


def decode_colour(data: bytes, longest_side: int) -> NDArray[np.uint8]:
    """RGB, shape (height, width, 3), at the same size as `decode_grey` gives."""
    return np.array(_decode(data, "RGB", longest_side))


def thumbnail(data: bytes, longest_side: int) -> bytes:
    """An upright JPEG that carries none of the photo's metadata."""
    jpeg = BytesIO()
    Image.fromarray(decode_colour(data, longest_side)).save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()


def _decode(data: bytes, mode: str, longest_side: int) -> Image.Image:
    with opened(data) as image:
        orientation = pending_orientation(image)
        size = _fitted(image.size, longest_side)
        draft = image.draft(mode, size)
        image = image.convert(mode).resize(size, Image.Resampling.BICUBIC, draft[1] if draft else None, reducing_gap=2)
    return image.transpose(_TO_UPRIGHT[orientation]) if orientation in _TO_UPRIGHT else image


def _fitted(size: tuple[int, int], longest_side: int) -> tuple[int, int]:
    scale = min(1, longest_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
