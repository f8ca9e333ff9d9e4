"""What a video says about itself, read without a decoder. OpenCV tells nothing of its tags."""

import re
import struct
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO

from viewcone.shared.errors import BadInputError
from viewcone.shared.photos.files import open_file, read_start, status_of
from viewcone.shared.photos.tags import NO_TAGS, Tags, given_tags

MATROSKA_START = b"\x1a\x45\xdf\xa3"
_LIVE_PHOTO_UNDER_S = 5  # most last three seconds
_MOST_BOXES = 1000
_MOST_TAG_BYTES = 2**20
_ISO_6709 = re.compile(rb"([+-]\d{1,2}\.\d+)([+-]\d{1,3}\.\d+)")
# 3GPP's box: version, language, a name, a role, then longitude and latitude in 65,536ths.
_LOCI = re.compile(rb"loci\0{4}..[^\0]{0,255}\0.(.{8})", re.DOTALL)
_XMP = re.compile(rb"<x:xmpmeta.*</x:xmpmeta>", re.DOTALL)


def stated_seconds(path: Path) -> float | None:
    """An MP4's or a MOV's length. None if it is damaged, and infinite if it leaves that open."""
    with suppress(OSError, struct.error, ZeroDivisionError):
        for header in _contents(path, {b"mvhd"}):
            per_second, ticks = struct.unpack_from(
                ">20xIQ" if header[:1] == b"\1" else ">12xII", header
            )
            return ticks / per_second or float("inf")
    return None


def is_brief(path: Path) -> bool:
    """Whether a video is as short as a Live Photo's. A damaged one counts as that."""
    return (stated_seconds(path) or 0) < _LIVE_PHOTO_UNDER_S


def video_tags(path: Path) -> Tags:
    """Where it was taken. Broken metadata costs the position, never the video."""
    with suppress(OSError, struct.error):
        if read_start(path, len(MATROSKA_START)) == MATROSKA_START:
            return _position_in(read_start(path, _MOST_TAG_BYTES).partition(b"LOCATION")[2][:80])
        for content in _contents(path, {b"meta", b"udta", b"uuid"}):
            if (tags := _position_in(content)).position:
                return tags
    return NO_TAGS


def _position_in(data: bytes) -> Tags:
    latitude = longitude = 0.0
    if found := _ISO_6709.search(data):
        latitude, longitude = float(found[1]), float(found[2])
    elif found := _LOCI.search(data):
        longitude, latitude = (it / 2**16 for it in struct.unpack(">ii", found[1]))
    elif found := _XMP.match(data, max(0, data.find(b"<x:xmpmeta"))):
        from viewcone.shared.photos import gps, xmp  # they load Pillow

        position = gps.read_position(xmp.gps_directory(xmp.read_properties(found[0])))
        latitude, longitude = position or (0, 0)
    with suppress(BadInputError):
        return given_tags(latitude, longitude) if latitude or longitude else NO_TAGS
    return NO_TAGS


def _contents(path: Path, kinds: Collection[bytes]) -> Iterator[bytes]:
    """Of the boxes of these kinds, at the top of the file or in its movie box."""
    with open_file(path) as file:
        for kind, start, end in islice(_boxes(file, status_of(path).size), _MOST_BOXES):
            if kind in kinds:
                yield file.read(min(end - start, _MOST_TAG_BYTES))


def _boxes(file: IO[bytes], file_bytes: int) -> Iterator[tuple[bytes, int, int]]:
    """Each one's kind, and where its content starts and ends. The file stands at that start."""
    at = 0
    while at + 8 <= file_bytes:
        file.seek(at)
        size, kind = struct.unpack(">I4s", file.read(8))
        if size == 1:
            [size] = struct.unpack(">Q", file.read(8))
        start, end = file.tell(), at + size if size else file_bytes
        if end < start:
            return
        yield kind, start, end
        at = start if kind == b"moov" else end
