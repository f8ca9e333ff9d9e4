"""Gets a whole picture past the faults around it that would make Pillow refuse the file."""

import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from PIL import Image, PngImagePlugin

_JPEG_END = b"\xff\xd9"
_JPEG_READ_AHEAD = bytes(16)  # libjpeg reads up to 8 bytes past the last one that it needs
_JPEG_FILLER = bytes(range(255))  # anything but 0xFF, which starts a marker

_PNG_SIGNATURE_BYTES = 8
_PNG_PICTURE_CHUNKS = {b"IHDR", b"PLTE", b"tRNS", b"IDAT"}
_PNG_METADATA_CHUNKS = {b"eXIf", b"iTXt", b"tEXt", b"zTXt"}
_PNG_METADATA_KEYS = {"exif", "xmp", "Raw profile type exif"}
_PNG_END = b"\0\0\0\0IEND\xaeB`\x82"
_MOST_PNG_METADATA_CHUNKS = 64  # each may unpack to a megabyte


def with_jpeg_ending(data: bytes) -> bytes:
    """A JPEG that decodes if only its end marker was lost, and fails if part of the picture was."""
    file = BytesIO(data)
    image = Image.open(file, formats=["JPEG"])
    if not image.info.get("progressive"):
        return data + _JPEG_READ_AHEAD
    # A progressive decoder insists on the marker, and then makes up whatever is missing.
    # Filler before the marker changes the picture only if the last scan still wanted data.
    scans = data[data.rfind(b"\xff\xda", 0, file.tell()) :]  # past any preview in the metadata
    every_scan_starts = _finished_coefficients(scans) >= 64 * len(image.getbands())
    if every_scan_starts and _checksum(data) == _checksum(data + _JPEG_FILLER):
        return data + _JPEG_END
    raise OSError("image file is truncated")


def _finished_coefficients(scans: bytes) -> int:
    """How many DCT coefficients, over all components, get their last bit (ITU T.81, B.2.3)."""
    finished = 0
    for scan in re.finditer(rb"\xff\xda\0.([\1-\4])", scans, re.DOTALL):
        components = scan[1][0]
        start = scan.end() + 2 * components
        first, last, bits = scans[start : start + 3].ljust(3, b"\xff")
        if bits & 0x0F == 0:
            finished += components * (last - first + 1)
    return finished


def _checksum(unended_jpeg: bytes) -> int:
    return zlib.crc32(Image.open(BytesIO(unended_jpeg + _JPEG_END), formats=["JPEG"]).tobytes())


def with_metadata_hidden(data: bytes) -> Iterator[bytes]:
    """Copies of a JPEG, HEIC or AVIF in which one more kind of metadata has an unknown label."""
    for label in (b"ICC_PROFILE\0", b"Photoshop 3.0\0", b"Exif"):  # the most useful goes last
        if label in data:
            data = data.replace(label, label.swapcase())
            yield data


def split_png(data: bytes) -> tuple[bytes, dict[str | tuple[int, int], object]]:
    """A PNG with nothing but its picture, and its readable metadata in the form of `Image.info`.

    Pillow refuses a whole PNG for one bad text chunk, and finds EXIF that follows the pixels
    only by decoding them.
    """
    picture = BytesIO()
    picture.write(data[:_PNG_SIGNATURE_BYTES])
    source = BytesIO(data)
    metadata = PngImagePlugin.PngStream(source)
    chunks_left = _MOST_PNG_METADATA_CHUNKS
    for kind, start, length in _png_chunks(data):
        if kind in _PNG_PICTURE_CHUNKS:
            picture.write(data[start - 8 : start + length + 4])
        elif kind in _PNG_METADATA_CHUNKS and chunks_left:
            chunks_left -= 1
            source.seek(start)
            with suppress(OSError, SyntaxError, ValueError):
                metadata.call(kind, start, length)
    picture.write(_PNG_END)
    return picture.getvalue(), {
        key: value for key, value in metadata.im_info.items() if key in _PNG_METADATA_KEYS
    }


def _png_chunks(data: bytes) -> Iterator[tuple[bytes, int, int]]:
    """Each chunk's kind, and the start and length of its content."""
    start = _PNG_SIGNATURE_BYTES + 8
    while start <= len(data):
        length, kind = struct.unpack_from(">I4s", data, start - 8)
        if kind == b"IEND" or not kind.isalpha():
            return
        yield kind, start, length
        start += length + 12
