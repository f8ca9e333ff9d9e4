"""The checksum and format version at the start of every record and array file."""

import re
import zlib
from mmap import mmap

import zstandard

from viewcone.shared.errors import NewerFormatError, ViewconeError

FORMAT = 3
BLANK = f"viewcone crc32=00000000 format={FORMAT}"
# "seal" is the name under which every format stores it.
_HEADER = re.compile(rb'"seal":"viewcone crc32=([0-9a-f]{8}) format=(\d+)"')
_HEADER_REACH = 128
_ZSTD = b'{"zstd":1,"seal":"%b"}' % BLANK.encode()


class LostObjectError(ViewconeError):
    """An object is missing or damaged."""

    def __init__(self, key: str) -> None:
        super().__init__(key)
        self.key = key

    def __str__(self) -> str:
        return f"the stored object {self.key} is missing or damaged; run `viewcone store check`"


def checksummed(data: bytes) -> bytes:
    """Fill in the checksum of bytes that begin with a `BLANK` one."""
    header = _HEADER.search(data, 0, _HEADER_REACH)
    assert header
    return b"".join(
        [data[: header.start(1)], _checksum(data, header), memoryview(data)[header.end(1) :]]
    )


def is_intact(key: str, data: bytes | mmap) -> bool:
    """Whether the checksum holds. What a later release wrote is refused, never called damaged."""
    header = _HEADER.search(data, 0, _HEADER_REACH)
    if not header or header[1] != _checksum(data, header):
        return False
    if int(header[2]) > FORMAT:
        raise NewerFormatError(
            f"a newer release of Viewcone wrote '{key}' in format {int(header[2])}, "
            f"and this one reads up to format {FORMAT}: upgrade Viewcone"
        )
    return True


def in_current_format(data: bytes) -> bytes:
    """An intact record, marked as being of today's format."""
    return checksummed(_HEADER.sub(b'"seal":"%b"' % BLANK.encode(), data, count=1))


def compressed(data: bytes) -> bytes:
    return checksummed(_ZSTD + zstandard.compress(data, 1))


def expanded(data: bytes) -> bytes:
    """Intact bytes as they were before any compression."""
    return zstandard.decompress(data[len(_ZSTD) :]) if data.startswith(_ZSTD[:8]) else data


def is_record(data: bytes) -> bool:
    """Whether checksummed bytes are a JSON record, and not an array file."""
    return data.startswith(b'{"seal":')


def _checksum(data: bytes | mmap, header: re.Match[bytes]) -> bytes:
    before = zlib.crc32(data[: header.start(1)])
    return b"%08x" % zlib.crc32(memoryview(data)[header.end(1) :], before)
