"""Getting photos' bytes from where they are into the store."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from shared.errors import UnreadablePhotoError
from shared.names import printable
from shared.photos.limits import check_file_size

T = TypeVar("T")
R = TypeVar("R")

# Enough to hide a store's round trips. Each thread holds one photo in memory.
THREADS = 4
WINDOW = 64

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


def each_uploaded(upload: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """`map`, on a few threads."""
    if len(items) == 1:
        yield upload(items[0])
        return
    with ThreadPoolExecutor(THREADS) as threads:
        for start in range(0, len(items), WINDOW):
            yield from threads.map(upload, items[start : start + WINDOW])
