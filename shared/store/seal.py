"""The checksum and format version at the start of every record and array file."""

import re
import zlib
from mmap import mmap

import zstandard

from viewcone.shared.errors import NewerFormatError, ViewconeError

FORMAT = 3
BLANK = f"viewcone crc32=00000000 format={FORMAT}"
_SEAL = re.compile(rb'"seal":"viewcone crc32=([0-9a-f]{8}) format=(\d+)"')
_SEAL_REACH = 128
_ZSTD = b'{"zstd":1,"seal":"%b"}' % BLANK.encode()


class LostObjectError(ViewconeError):
    """An object is missing or damaged."""

    def __init__(self, key: str) -> None:
        super().__init__(key)
        self.key = key

    def __str__(self) -> str:
        return f"the stored object {self.key} is missing or damaged; run `viewcone store check`"


def sealed(data: bytes) -> bytes:
    """Fill in the checksum of bytes that begin with a `BLANK` seal."""
    seal = _SEAL.search(data, 0, _SEAL_REACH)
    assert seal
    return b"".join([data[: seal.start(1)], _checksum(data, seal), memoryview(data)[seal.end(1) :]])


def is_intact(key: str, data: bytes | mmap) -> bool:
    """Whether the checksum holds. What a later release wrote is refused, never called damaged."""
    seal = _SEAL.search(data, 0, _SEAL_REACH)
    if not seal or seal[1] != _checksum(data, seal):
        return False
    if int(seal[2]) > FORMAT:
        raise NewerFormatError(
            f"a newer release of Viewcone wrote '{key}' in format {int(seal[2])}, "
            f"and this one reads up to format {FORMAT}: upgrade Viewcone"
        )
    return True


def resealed(data: bytes) -> bytes:
    """An intact record, marked as being of today's format."""
    return sealed(_SEAL.sub(b'"seal":"%b"' % BLANK.encode(), data, count=1))


def compressed(data: bytes) -> bytes:
    return sealed(_ZSTD + zstandard.compress(data, 1))


def expanded(data: bytes) -> bytes:
    """Intact bytes as they were before any compression."""
    return zstandard.decompress(data[len(_ZSTD) :]) if data.startswith(_ZSTD[:8]) else data


def is_record(data: bytes) -> bool:
    """Whether sealed bytes are a JSON record, and not an array file."""
    return data.startswith(b'{"seal":')


def _checksum(data: bytes | mmap, seal: re.Match[bytes]) -> bytes:
    before = zlib.crc32(data[: seal.start(1)])
    return b"%08x" % zlib.crc32(memoryview(data)[seal.end(1) :], before)
