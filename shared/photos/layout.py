"""What a file's path says about it. The same rules serve folders on disk and uploaded ones."""

import re
from collections.abc import Collection
from contextlib import suppress
from itertools import pairwise
from pathlib import PurePath

from viewcone.shared.errors import BadInputError
from viewcone.shared.names import UNKNOWN_FOLDER, clean_name, printable
from viewcone.shared.photos.formats import PHOTO_SUFFIXES, is_video, photo_format
from viewcone.shared.photos.other_programs import NameRole, folded, has_role, without_ending

# These look like photos inside: raw files are TIFFs, and video posters are small JPEGs.
_COMPANION_SUFFIXES = set(
    ".3fr .arw .cr2 .dcr .dng .erf .iiq .kdc .mos .nef .nrw .pef .sr2 .srf .srw .thm".split()  # noqa: SIM905
)
_VIDEO_SUFFIXES = {".3gp", ".avi", ".m4v", ".mkv", ".mov", ".mp4", ".webm"}
_LIVE_SUFFIXES = {".mov", ".mp4"}
BACKUP_ENDING = "_original"  # exiftool keeps the file that it changes, as 1.jpg_original
_STUB = re.compile(r"\.(.+)\.icloud", re.DOTALL)


def is_junk(relative: PurePath, above: str = "") -> bool:
    """Whether the path alone rules a file out: hidden, another program's, a raw file or a backup.

    `above` is the name of the folder that the path starts in.
    """
    suffix = relative.suffix.lower()
    kind = suffix.removesuffix(BACKUP_ENDING)
    return (
        kind in _COMPANION_SUFFIXES
        or (kind != suffix and kind in PHOTO_SUFFIXES)
        or any(
            has_role(NameRole.HOUSEKEEPING, name, up)
            for up, name in pairwise((above, *relative.parts))
        )
    )


def without_stub(name: str) -> str:
    """iCloud swaps a file that it has taken off the disk for a stub, `.NAME.icloud`."""
    return match[1] if (match := _STUB.fullmatch(name)) else name


def folder_names(source: str) -> set[str]:
    """The labels that the folders above a file could have given it."""
    names = set()
    for part in source.split("/")[:-1]:
        with suppress(BadInputError):
            names.add(landmark_named(part) or UNKNOWN_FOLDER)
    return names


def is_photo(relative: PurePath, start: bytes) -> bool:
    """Whether to take a file whose first `SIGNATURE_BYTES` are `start`.

    A broken file with a photo's extension is taken too, so that it is reported and not lost.
    """
    return has_photo_suffix(relative) or photo_format(start) is not None


def is_video_file(relative: PurePath, start: bytes) -> bool:
    return has_video_suffix(relative) and is_video(start)


def live_videos(paths: Collection[PurePath]) -> set[PurePath]:
    """The videos that are named after a photo beside them, as a Live Photo's video is."""
    videos = [path for path in paths if path.suffix.lower() in _LIVE_SUFFIXES]
    stills = {(it.parent, folded(it.stem)) for it in paths if videos and has_photo_suffix(it)}
    return {
        path
        for path in videos
        for stem in (folded(path.stem), without_ending(NameRole.MOTION, path.stem))
        if (path.parent, stem) in stills
    }


def has_photo_suffix(relative: PurePath) -> bool:
    return relative.suffix.lower() in PHOTO_SUFFIXES


def has_video_suffix(relative: PurePath) -> bool:
    return relative.suffix.lower() in _VIDEO_SUFFIXES


def from_album(relative: PurePath, above: str = "") -> PurePath | None:
    """The path without the folders that an export puts around its albums. None if it is in none."""
    parts = relative.parts
    for depth in range(1, len(parts) - 1):
        if has_role(NameRole.WRAPPER, "/".join(parts[:depth])):
            above, parts = parts[depth - 1], parts[depth:]
            break
    return None if has_role(NameRole.NO_ALBUM, parts[0], above) else PurePath(*parts)


def landmark_of(relative: PurePath) -> str | None:
    """The landmark of `<landmark>/…/<photo>`, or None for a photo in `_unknown`."""
    if len(relative.parts) < 2:
        raise BadInputError(
            f"{printable(relative)} is in no landmark's folder. Lay photos out as "
            "FOLDER/<landmark>/<photos>, such as photos/Town Hall/1.jpg, and give FOLDER; "
            "or name the landmark of loose photos with --landmark NAME"
        )
    return landmark_named(relative.parts[0])


def landmark_named(label: str) -> str | None:
    """The landmark that a folder, option or cell names, or None for `_unknown`."""
    name = clean_name(label)
    return None if name.lower() == UNKNOWN_FOLDER else name
