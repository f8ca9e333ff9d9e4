"""Decodes a photo to upright 8-bit pixels, at no more than the size asked for."""

from io import BytesIO

import cv2
import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image

from viewcone.shared.photos.container import opened, pending_orientation
from viewcone.shared.photos.repair import with_jpeg_ending

_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_NARROWEST_16_BIT_RANGE = 2**14  # narrower, as from a thermal camera, is flat once cut to 8 bits


def decode_grey(data: bytes, longest_side: int) -> NDArray[np.uint8]:
    """Brightness, shape (height, width): upright, reduced to `longest_side`, never enlarged."""
    return np.array(_decode(data, "L", longest_side))


def decode_colour(data: bytes, longest_side: int) -> NDArray[np.uint8]:
    """RGB, shape (height, width, 3), at the same size as `decode_grey` gives."""
    return np.array(_decode(data, "RGB", longest_side))


def has_preview(data: bytes, longest_side: int) -> bool:
    """Whether a picture of this size comes from a HEIF's embedded preview."""
    with opened(data) as image:
        size = _fitted(image.size, longest_side)
        return image.format == "HEIF" and bool(image.draft(None, size))


def is_slow_to_decode(data: bytes) -> bool:
    """Whether a smaller or a grey picture takes as long as the whole."""
    with opened(data) as image:
        return image.format in ("HEIF", "AVIF")


def jpeg_of(colour: np.ndarray) -> bytes:
    Image.fromarray(colour).save(jpeg := BytesIO(), "JPEG", quality=85)
    return jpeg.getvalue()


def _decode(data: bytes, mode: str, longest_side: int) -> Image.Image:
    with opened(data) as image:
        orientation = pending_orientation(image)
        size = _fitted(image.size, longest_side)
        if image.format == "HEIF":
            return _flattened(_reduced_heif(image, data, size), mode)
        try:
            reduced = _reduced(image, mode, size)
        except OSError:
            if image.format not in ("JPEG", "MPO"):
                raise
            with opened(with_jpeg_ending(data)) as ended:
                reduced = _reduced(ended, mode, size)
    return reduced.transpose(_TO_UPRIGHT[orientation]) if orientation > 1 else reduced


def _fitted(size: tuple[int, int], longest_side: int) -> tuple[int, int]:
    scale = min(1, longest_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _reduced(image: Image.Image, mode: str, size: tuple[int, int]) -> Image.Image:
    draft = image.draft(mode, size)  # JPEG then decodes at 1/2, 1/4 or 1/8 of its size
    image.load()
    extent = draft[1] if draft else None
    return _flattened(image, mode).resize(size, Image.Resampling.BICUBIC, extent, reducing_gap=2)


def _reduced_heif(image: Image.Image, data: bytes, size: tuple[int, int]) -> Image.Image:
    """Reads libheif's buffer in place: Pillow's copy would take 800 MB more at 200 megapixels."""
    if not image.draft(None, size):  # which picks an embedded preview, if one is large enough
        pixels = np.asarray(pillow_heif.open_heif(data))
        factor = max(1, min(image.width // size[0], image.height // size[1]) // 2)
        coarse_size = image.width // factor, image.height // factor
        coarse = cv2.resize(pixels, coarse_size, interpolation=cv2.INTER_AREA)
        image = Image.fromarray(coarse)
    return image.resize(size, Image.Resampling.BICUBIC)


def _flattened(image: Image.Image, mode: str) -> Image.Image:
    """The picture in `mode` ("L" or "RGB"), with white behind whatever is transparent."""
    if image.mode.startswith(("I", "F")):
        image = _eight_bit(image)
    elif image.mode == "LAB":
        image = image.convert("RGB")
    elif image.has_transparency_data:
        layer = image if image.mode == "RGBA" else image.convert("RGBA")
        image = Image.new(mode, image.size, "white")
        image.paste(layer, mask=layer)
    return image if image.mode == mode else image.convert(mode)


def _eight_bit(image: Image.Image) -> Image.Image:
    """Deep grey as 8 bits. Pillow's own conversion clips everything above 255."""
    values = np.asarray(image)
    values = values.astype(values.dtype.newbyteorder("="), copy=False)
    if image.mode == "F":
        values = np.nan_to_num(values, posinf=0, neginf=0)
    darkest, brightest = float(values.min()), float(values.max())
    if values.dtype == np.uint16 and brightest - darkest >= _NARROWEST_16_BIT_RANGE:
        darkest, brightest = 0, 2**16 - 1
    gain = 255 / ((brightest - darkest) or 1)
    return Image.fromarray(cv2.convertScaleAbs(values, alpha=gain, beta=-darkest * gain))
