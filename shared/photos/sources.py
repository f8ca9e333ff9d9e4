"""Photos that are not yet read, and reading them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from viewcone.shared.errors import UnreadablePhotoError
from viewcone.shared.names import printable
from viewcone.shared.photos.limits import check_file_size

OnProgress = Callable[[], object]
PhotoInput = str | PathLike[str] | bytes


class Source(NamedTuple):
    """A photo not yet read. `read` raises `UnreadablePhotoError` if it cannot be."""

    name: str
    read: Callable[[], bytes]

    @contextmanager
    def opened(self) -> Iterator[bytes]:
        """Its bytes. An error about them in the block gets its name."""
        try:
            yield self.read()
        except UnreadablePhotoError as error:
            raise UnreadablePhotoError(f"{self.name}: {error}") from None


def file_source(path: Path) -> Source:
    return Source(printable(path), partial(read_photo_file, path))


def source_of(photo: PhotoInput) -> Source:
    return Source("photo", lambda: photo) if isinstance(photo, bytes) else file_source(Path(photo))


def read_photo_file(path: Path) -> bytes:
    try:
        check_file_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise UnreadablePhotoError((error.strerror or "cannot be read").lower()) from error
