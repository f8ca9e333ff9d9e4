"""The photo formats that are read. A file's first bytes tell its format, whatever it is called."""

import re
from typing import NamedTuple

SIGNATURE_BYTES = 64


class PhotoFormat(NamedTuple):
    title: str  # as messages name it
    signature: bytes  # a regular expression for the file's first bytes
    suffixes: str  # with spaces between them
    # The name of what turns a binary file into a Pillow image. Pillow is too slow to import here.
    opener: str


# A new format is one entry here, under Pillow's name for it. The first whose signature fits wins.
FORMATS = {
    "JPEG": PhotoFormat(
        "JPEG", rb"\xff\xd8\xff", ".jpg .jpeg .jpe .jfif .mpo", "PIL.JpegImagePlugin:jpeg_factory"
    ),
    # AVIF shares HEIF's general brands, so it comes first.
    "AVIF": PhotoFormat(
        "AVIF",
        rb"....ftyp(avi[fs]|m[is]f1(....)+avi[fs])",
        ".avif",
        "PIL.AvifImagePlugin:AvifImageFile",
    ),
    "HEIF": PhotoFormat(
        "HEIC", rb"....ftyp(he[iv][cxms]|m[is]f1)", ".heic .heif .hif", "pillow_heif:HeifImageFile"
    ),
    "WEBP": PhotoFormat("WebP", rb"RIFF....WEBP", ".webp", "PIL.WebPImagePlugin:WebPImageFile"),
    "PNG": PhotoFormat("PNG", rb"\x89PNG\r\n\x1a\n", ".png", "PIL.PngImagePlugin:PngImageFile"),
    "TIFF": PhotoFormat(
        "TIFF", rb"II[*+]\0|MM\0[*+]", ".tif .tiff", "viewcone.shared.photos.tiff:LargeTiff"
    ),
}
FORMAT_NAMES = " or ".join(", ".join(it.title for it in FORMATS.values()).rsplit(", ", 1))
PHOTO_SUFFIXES = {suffix for it in FORMATS.values() for suffix in it.suffixes.split()}

# MP4, QuickTime, 3GP, WebM and AVI. Listing the brands leaves out sound files and raw photos.
_VIDEO = re.compile(
    rb"....(ftyp(iso|mp4|avc1|qt  |M4V|3g|MSNV|XAVC|CAEP|mmp4|dash)|moov|mdat|wide)"
    rb"|\x1a\x45\xdf\xa3|RIFF....AVI ",
    re.DOTALL,
)


def is_video(start: bytes) -> bool:
    return _VIDEO.match(start) is not None


def photo_format(data: bytes) -> str | None:
    """The format of a file that starts with `data`, or None if it is not a photo."""
    start = data[:SIGNATURE_BYTES]
    for name, known in FORMATS.items():
        if re.match(known.signature, start, re.DOTALL):
            return name
    return None
