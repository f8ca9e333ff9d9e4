"""Getting photos' bytes from where they are into the store."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from viewcone.shared.errors import UnreadablePhotoError
from viewcone.shared.names import printable
from viewcone.shared.photos.limits import check_file_size

OnProgress = Callable[[], object]


class Source(NamedTuple):
    """A photo not yet read. `read` raises `UnreadablePhotoError` if it cannot be."""

    name: str
    read: Callable[[], bytes]


def file_source(path: Path) -> Source:
    return Source(printable(path), partial(read_photo_file, path))


def read_photo_file(path: Path) -> bytes:
    try:
        check_file_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise UnreadablePhotoError((error.strerror or "cannot be read").lower()) from error
