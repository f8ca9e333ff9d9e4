"""Knows a picture by its coded pixels, whatever metadata lies around them.

Nothing is decoded, so the id is the same with any decoder, and costs one pass over the file.
"""

import hashlib
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import BytesIO
from itertools import islice

from viewcone.shared.photos.formats import photo_format

_MOST_PIECES = 100_000  # segments, chunks, strips or boxes
_TIFF_SIZE, _TIFF_STRIPS, _TIFF_TILES = (256, 257), (273, 279), (324, 325)
_TIFF_NUMBERS = {3: "H", 4: "I", 16: "Q"}
_HEIF_CODECS = b"hvc1", b"av01", b"avc1", b"jpeg"

Pieces = Iterator[bytes | memoryview]


def picture_id(data: bytes) -> str:
    """Equal for files that differ only in metadata. A file that makes no sense counts whole."""
    with suppress(struct.error, LookupError, ValueError, OverflowError):
        digest, size = hashlib.sha256(b"picture"), 0
        for piece in islice(_READERS[photo_format(data) or ""](data), _MOST_PIECES):
            if (size := size + len(piece)) > len(data):
                raise ValueError("its pieces overlap")
            digest.update(piece)
        if size:
            return digest.hexdigest()[:32]
    return hashlib.sha256(data).hexdigest()[:32]


def _jpeg(data: bytes) -> Pieces:
    """All but the application segments, the comments, and what follows the first picture."""
    at, view = 2, memoryview(data)
    for _ in range(_MOST_PIECES):
        at = data.index(b"\xff", at)
        marker, length = struct.unpack_from(">BH", data, at + 1)
        if marker == 0xDA:
            end = data.find(b"\xff\xd9", at)
            yield view[at : end if end > 0 else None]
            return
        if marker in (0x00, 0xFF):  # padding
            at += 1
            continue
        if not (0xE0 <= marker <= 0xEF or marker == 0xFE):
            yield view[at : at + 2 + length]
        at += 2 + length
    raise ValueError("it has no scan")


def _png(data: bytes) -> Pieces:
    at, view = 8, memoryview(data)
    while at + 8 <= len(data) and data[at + 4 : at + 8] != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, at)
        yield view[at + 8 : at + 8 + length] if kind in (b"IHDR", b"PLTE", b"IDAT") else b""
        at += length + 12


def _webp(data: bytes) -> Pieces:
    at, view = 12, memoryview(data)
    while at + 8 <= len(data):
        kind, length = struct.unpack_from("<4sI", data, at)
        is_picture = kind in (b"VP8 ", b"VP8L", b"ALPH", b"ANMF")
        yield view[at + 8 : at + 8 + length] if is_picture else b""
        at += 8 + length + length % 2


def _tiff(data: bytes) -> Pieces:
    """The size, and the strips or tiles, of the first directory."""
    order = "<" if data.startswith(b"II") else ">"
    word, count_word = ("Q", "Q") if b"+" in data[2:4] else ("I", "H")
    width = struct.calcsize(word)

    def numbers(code: str, at: int, count: int = 1) -> tuple[int, ...]:
        return struct.unpack_from(f"{order}{min(count, _MOST_PIECES)}{code}", data, at)

    def values(tag: int) -> tuple[int, ...]:
        at = entries[tag]
        code, [count] = _TIFF_NUMBERS[numbers("H", at + 2)[0]], numbers(word, at + 4)
        at += 4 + width
        is_inline = count * struct.calcsize(code) <= width
        return numbers(code, at if is_inline else numbers(word, at)[0], count)

    [start] = numbers(word, width)
    first, count = start + struct.calcsize(count_word), numbers(count_word, start)[0]
    places = (first + each * (4 + 2 * width) for each in range(min(count, _MOST_PIECES)))
    entries = {numbers("H", at)[0]: at for at in places}
    yield struct.pack(">2Q", *(values(tag)[0] for tag in _TIFF_SIZE))
    starts, lengths = map(values, _TIFF_TILES if _TIFF_TILES[0] in entries else _TIFF_STRIPS)
    for start, length in zip(starts, lengths, strict=True):
        yield memoryview(data)[start : start + length]


def _heif(data: bytes) -> Pieces:
    """The items that a codec has coded (ISO 14496-12, 8.11). EXIF and XMP are other items."""
    view = memoryview(data)
    meta = dict(_boxes(dict(_boxes(view))[b"meta"][4:]))
    coded = set()
    for _, entry in _boxes(meta[b"iinf"][8 if meta[b"iinf"][0] else 6 :]):
        item, _, kind = struct.unpack_from(">IH4s" if entry[0] > 2 else ">HH4s", entry, 4)
        coded |= {item} if kind in _HEIF_CODECS else set()
    for item, is_inline, start, length in sorted(islice(_extents(meta[b"iloc"]), _MOST_PIECES)):
        if item in coded:
            yield (meta[b"idat"] if is_inline else view)[start : start + length if length else None]


def _boxes(view: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    for _ in range(_MOST_PIECES):
        if len(view) < 8:
            return
        size, kind = struct.unpack_from(">I4s", view)
        header, size = (16, *struct.unpack_from(">Q", view, 8)) if size == 1 else (8, size)
        yield kind, view[header : size or None]
        view = view[size or len(view) :]


def _extents(locations: memoryview) -> Iterator[tuple[int, bool, int, int]]:
    """Each one's item, whether it lies in the box `idat`, its start and its length."""
    read = BytesIO(locations).read

    def number(size: int) -> int:
        return int.from_bytes(read(size))

    version = number(4) >> 24
    (start_size, length_size), (base_size, index_size) = (divmod(number(1), 16) for _ in "12")
    id_size = 4 if version == 2 else 2
    for _ in range(min(number(id_size), _MOST_PIECES)):
        item, method = number(id_size), number(2 if version else 0)
        number(2)  # the file that holds it
        base = number(base_size)
        for _ in range(number(2)):
            number(index_size if version else 0)
            yield item, method == 1, base + number(start_size), number(length_size)


# A format that is not listed here is hashed whole, with its metadata.
_READERS: dict[str, Callable[[bytes], Pieces]] = {
    "JPEG": _jpeg,
    "PNG": _png,
    "WEBP": _webp,
    "TIFF": _tiff,
    "AVIF": _heif,
    "HEIF": _heif,
}
