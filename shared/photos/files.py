"""Opens files and lists folders, on disk or in a zip: `photos.zip/Hall/1.jpg` is a path like any.

Nothing is unpacked to disk, so no name in a zip ever becomes a file's.
"""

import errno
import io
import os
import re
import stat
import struct
import weakref
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from viewcone.shared.errors import BadInputError, UnreadablePhotoError
from viewcone.shared.names import printable
from viewcone.shared.photos import limits

_ENTRY = b"PK\1\2"  # how each starts, in the listing at the end of a zip
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # an entry's flags
_UNICODE_PATH = 0x7075  # the extra field in which an entry gives its name again, in UTF-8
ZIP_ENCODING = "cp437"  # of a name, by the standard. Windows uses its own country's code page.
# Python unpacks the other methods with no bound on the output.
_METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError


class FileStatus(NamedTuple):
    mode: int
    size: int = 0
    stamp: str = ""  # changes whenever the file's content does


def status_of(path: Path) -> FileStatus:
    try:
        found = path.stat()
    except NotADirectoryError:
        archive, inside = _zip_around(path)
        return archive.status_of(inside)
    # Tools that edit tags can put the time of modification back, but not the time of change.
    stamp = f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
    return FileStatus(found.st_mode, found.st_size, stamp)


def names_in(folder: Path) -> list[str]:
    """What a folder holds, or a zip, or a folder in a zip."""
    try:
        return os.listdir(folder)  # noqa: PTH208 (a Path for each would cost more than the listing)
    except NotADirectoryError:
        archive, inside = _zip_around(folder)
        return list(archive.folders.get(inside, ()))


@contextmanager
def open_file(path: Path) -> Iterator[IO[bytes]]:
    with _zip_errors():
        try:
            file: IO[bytes] = path.open("rb")
        except NotADirectoryError:
            archive, inside = _zip_around(path)
            file = archive.open(inside)  # `archive` keeps the zip open meanwhile
        with file:
            yield file


def read_start(path: Path, size: int) -> bytes:
    with open_file(path) as file:
        return file.read(size)


def read_photo_file(path: Path) -> bytes:
    try:
        status = status_of(path)
        limits.check_file_size(status.size)
        # Asked for all, Python would unpack a gigabyte of an entry that understates its size.
        return read_start(path, status.size if stat.S_ISREG(status.mode) else -1)
    except OSError as error:
        raise UnreadablePhotoError(cause_of(error)) from error


def name_in_zip(path: Path, encoding: str | None) -> tuple[PurePath, bool]:
    """An entry's path as its maker spelt it, and whether its letters are a guess.

    `path` itself does not depend on an encoding, so that a stored one always opens.
    """
    archive, inside = _zip_around(path)
    entry = archive.entry(inside)
    if entry.flag_bits & _UTF8_NAME:
        return PurePath(*_parts(entry)), False
    written = entry.orig_filename.encode(ZIP_ENCODING)
    if in_utf8 := _unicode_path(entry.extra, written):
        written, encoding = in_utf8, "utf-8"
    if not encoding:
        return PurePath(*(parts := _parts(entry))), parts == _split(entry.orig_filename)
    try:
        return PurePath(*_split(written.decode(encoding))), False
    except LookupError:
        raise BadInputError(f"there is no encoding '{printable(encoding)}'") from None
    except UnicodeError:
        raise BadInputError(f"{printable(path)}: its name is not {encoding} text") from None


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and os.path.isfile(path)  # noqa: PTH113


def cause_of(error: OSError) -> str:
    cause = error.strerror or "cannot be read"
    return cause[0].lower() + cause[1:]


class _Listed(io.FileIO):
    """`ZipFile` reads a zip's listing in one piece, and makes objects of all that it holds."""

    is_listing = True

    def read(self, size: int | None = -1) -> bytes:
        if not self.is_listing:
            return super().read(size)
        if (size or 0) > limits.MAX_ZIP_LISTING_BYTES:
            raise _over(f"{limits.MAX_ZIP_LISTING_BYTES // 2**20} MiB for its list of files")
        if (data := super().read(size)).count(_ENTRY) > limits.MAX_ZIP_ENTRIES:
            raise _over(f"{limits.MAX_ZIP_ENTRIES:,} files")
        return data


class _Zip:
    def __init__(self, path: Path) -> None:
        file = _Listed(path)
        weakref.finalize(self, file.close)
        self._file = zipfile.ZipFile(file)
        file.is_listing = False
        entries = [entry for entry in self._file.infolist() if not entry.filename.endswith("/")]
        limit = limits.most_unpacked_bytes(path.stat().st_size)
        if sum(entry.file_size for entry in entries) > limit:
            raise OSError(errno.EFBIG, f"the zip unpacks to over its limit of {limit:,} bytes")
        self._entries: dict[tuple[str, ...], zipfile.ZipInfo] = {}
        self.folders: dict[tuple[str, ...], set[str]] = {}
        # Of entries with one name the last keeps it, as it does when the zip is unpacked.
        named = [(_parts(entry), entry) for entry in entries]
        for parts, entry in dict(named).items():
            self._add(parts, entry)
        copies: Counter[tuple[str, ...]] = Counter()
        for parts, entry in named:
            if parts and (self._entries[parts] is not entry or parts in self.folders):
                free = parts
                while free in self._entries or free in self.folders:
                    copies[parts] += 1
                    free = *parts[:-1], _numbered(parts[-1], copies[parts] + 1)
                self._add(free, entry)

    def _add(self, parts: tuple[str, ...], entry: zipfile.ZipInfo) -> None:
        if len(parts) - 1 > limits.MAX_ZIP_DEPTH:
            raise _over(f"{limits.MAX_ZIP_DEPTH} folders within each other")
        if len("/".join(parts)) > limits.MAX_ZIP_PATH:
            raise _over(f"{limits.MAX_ZIP_PATH:,} characters in a path")
        self._entries[parts] = entry
        for depth in reversed(range(len(parts))):
            is_known = parts[:depth] in self.folders
            self.folders.setdefault(parts[:depth], set()).add(parts[depth])
            if is_known:
                break
        if len(self.folders) > limits.MAX_ZIP_FOLDERS:
            raise _over(f"{limits.MAX_ZIP_FOLDERS:,} folders")

    def status_of(self, inside: tuple[str, ...]) -> FileStatus:
        if inside in self.folders:
            return FileStatus(stat.S_IFDIR)
        entry = self.entry(inside)
        return FileStatus(stat.S_IFREG, entry.file_size, f"{entry.file_size} {entry.CRC}")

    def open(self, inside: tuple[str, ...]) -> IO[bytes]:
        entry = self.entry(inside)
        if entry.flag_bits & _ENCRYPTED:
            raise OSError(errno.EACCES, "the zip has a password: unpack it first")
        if entry.compress_type not in _METHODS:
            raise OSError(errno.ENOTSUP, "the zip is packed by a rare method: unpack it first")
        return self._file.open(entry)

    def entry(self, inside: tuple[str, ...]) -> zipfile.ZipInfo:
        if inside not in self._entries:
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT))
        return self._entries[inside]


def _over(limit: str) -> OSError:
    return OSError(errno.EFBIG, f"the zip is over the limit of {limit}")


def _zip_around(path: Path) -> tuple[_Zip, tuple[str, ...]]:
    for outer in (path, *path.parents):
        if is_zip(outer):
            with _zip_errors():
                archive = _opened_zip(outer.absolute(), status_of(outer).stamp)
            return archive, path.relative_to(outer).parts
    raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR))


@lru_cache(maxsize=4)
def _opened_zip(path: Path, stamp: str) -> _Zip:
    return _Zip(path)


@contextmanager
def _zip_errors() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise OSError(errno.EIO, "the zip is cut short or damaged") from error


def _parts(entry: zipfile.ZipInfo) -> tuple[str, ...]:
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return _split(name)


def _unicode_path(extra: bytes, written: bytes) -> bytes | None:
    """It holds a checksum of the plain name, which no longer fits if a program has changed that."""
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH and field[:5] == struct.pack("<BI", 1, zlib.crc32(written)):
            return field[5:]
    return None


def _numbered(name: str, number: int) -> str:
    """As "1 (2).jpg" and "1 (2).jpg.xmp", which still belong together."""
    return re.sub(r"^.[^.]*", rf"\g<0> ({number})", name, flags=re.DOTALL)


def _split(name: str) -> tuple[str, ...]:
    return tuple(part for part in name.replace("\\", "/").split("/") if part not in ("", ".", ".."))
