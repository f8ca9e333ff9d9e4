"""What an ingest is given, and the photos in each of its files."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from viewcone.shared import hashes
from viewcone.shared.names import printable
from viewcone.shared.photos.files import read_photo_file, status_of
from viewcone.shared.photos.folders import FoundPhotos, PhotoFile
from viewcone.shared.photos.layout import has_video_suffix
from viewcone.shared.photos.sidecars import read_sidecars
from viewcone.shared.photos.tags import Sidecar
from viewcone.shared.photos.video_header import video_tags


@dataclass(frozen=True)
class Delivery:
    folders: FoundPhotos
    tables: FoundPhotos
    # The name of each upload. Without these, the files are a person's own, and stay where they are.
    uploads: dict[Path, str] | None = None
    synced: Sequence[Path] = ()  # the folders that the catalogue is to follow
    force: bool = False  # lets a sync remove a large share

    @property
    def notes(self) -> list[str]:
        return self.tables.notes + self.folders.notes

    def files(self) -> list[tuple[PhotoFile, bool]]:
        """Each file, and whether a table listed it."""
        listed = [(file, True) for file in self.tables.photos]
        return listed + [(file, False) for file in self.folders.photos]

    def name_of(self, path: Path) -> str:
        """How a file is recorded as a photo's source."""
        return source_name(path) if self.uploads is None else self.uploads[path]


def source_name(path: Path | str) -> str:
    return printable(os.path.abspath(path))  # noqa: PTH100 (`resolve` would follow links)


def stamp_of(file: PhotoFile) -> str | None:
    """Changes whenever the file or one of its sidecars does. None if one cannot be reached."""
    try:
        stamps = [status_of(path).stamp for path in (file.path, *file.sidecars)]
    except OSError:
        return None
    return hashes.digest(stamps)[:16]


def sidecar_of(file: PhotoFile) -> Sidecar:
    """What a file's sidecars say, with the position that a video records of itself.

    That position is not written into the frames, as a frame's id is the hash of its bytes.
    """
    sidecar = read_sidecars(file.path, file.sidecars)
    if has_video_suffix(file.path) and (recorded := video_tags(file.path)).position:
        return replace(sidecar, tags=sidecar.tags.over(recorded))
    return sidecar


def photos_in(path: Path, source: str) -> list[tuple[str, bytes]]:
    """Each photo's source and bytes. A video is like a folder of its frames."""
    if not has_video_suffix(path):
        return [(source, read_photo_file(path))]
    from viewcone.shared.photos.video import distinct_frames  # it loads OpenCV

    stem = PurePosixPath(source).stem
    return [(f"{source}/{stem} at {it.seconds:.2f}s.jpg", it.jpeg) for it in distinct_frames(path)]
