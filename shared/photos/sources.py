"""Photos that are not yet read, and reading them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from viewcone.shared.errors import UnreadablePhotoError
from viewcone.shared.names import printable
from viewcone.shared.photos.files import read_photo_file
from viewcone.shared.photos.sidecars import SidecarFinder, read_sidecars
from viewcone.shared.photos.tags import NO_TAGS, Tags

OnProgress = Callable[[], object]
PhotoInput = str | PathLike[str] | bytes


class Source(NamedTuple):
    """A photo not yet read. `read` raises `UnreadablePhotoError` if it cannot be."""

    name: str
    read: Callable[[], bytes]
    tags: Tags = NO_TAGS  # from its row or its sidecars, so they beat its own

    @contextmanager
    def opened(self) -> Iterator[bytes]:
        """Its bytes. An error about them in the block gets its name."""
        try:
            yield self.read()
        except UnreadablePhotoError as error:
            raise UnreadablePhotoError(f"{self.name}: {error}") from None


def file_source(path: Path, tags: Tags = NO_TAGS) -> Source:
    return Source(printable(path), partial(read_photo_file, path), tags)


def source_of(photo: PhotoInput, sidecars: SidecarFinder | None = None) -> Source:
    if isinstance(photo, bytes):
        return Source("photo", lambda: photo)
    path = Path(photo)
    return file_source(path, read_sidecars(path, (sidecars or SidecarFinder()).of(path)).tags)
