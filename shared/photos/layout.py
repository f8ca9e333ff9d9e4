"""What a file's path says about it. The same rules serve folders on disk and uploaded ones."""

from pathlib import PurePath

from viewcone.shared.errors import BadInputError
from viewcone.shared.names import UNKNOWN_FOLDER, clean_name, printable
from viewcone.shared.photos.formats import photo_format

_SYSTEM_NAMES = {
    "#recycle",
    "#snapshot",
    "$recycle.bin",
    "@eadir",
    "@recycle",
    "__macosx",
    "desktop.ini",
    "ehthumbs.db",
    "lost+found",
    "system volume information",
    "thumbs.db",
}
# These look like photos inside: raw files are TIFFs, and video posters are small JPEGs.
_COMPANION_SUFFIXES = set(
    ".3fr .arw .cr2 .dcr .dng .erf .iiq .kdc .mos .nef .nrw .pef .sr2 .srf .srw .thm".split()  # noqa: SIM905
)
_PHOTO_SUFFIXES = set(
    ".avif .heic .heif .hif .jfif .jpe .jpeg .jpg .mpo .png .tif .tiff .webp".split()  # noqa: SIM905
)
_VIDEO_SUFFIXES = {".3gp", ".avi", ".m4v", ".mkv", ".mov", ".mp4", ".webm"}


def is_junk(relative: PurePath) -> bool:
    """Whether the path alone rules a file out: hidden, made by a system, or a raw companion."""
    return relative.suffix.lower() in _COMPANION_SUFFIXES or any(
        part.startswith(".") or part.lower() in _SYSTEM_NAMES for part in relative.parts
    )


def is_photo(relative: PurePath, start: bytes) -> bool:
    """Whether to take a file whose first `SIGNATURE_BYTES` are `start`.

    A broken file with a photo's extension is taken too, so that it is reported and not lost.
    """
    return has_photo_suffix(relative) or photo_format(start) is not None


def has_photo_suffix(relative: PurePath) -> bool:
    return relative.suffix.lower() in _PHOTO_SUFFIXES


def has_video_suffix(relative: PurePath) -> bool:
    return relative.suffix.lower() in _VIDEO_SUFFIXES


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
