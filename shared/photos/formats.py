"""Tells a file's format from its first bytes, whatever the file is called."""

import re

SIGNATURE_BYTES = 64
FORMAT_NAMES = "JPEG, HEIC, AVIF, WebP, PNG or TIFF"

# Keyed by Pillow's name for the format. AVIF comes before HEIF, whose general brands it shares.
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "WEBP": rb"RIFF....WEBP",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1(....)+avi[fs])",
    "HEIF": rb"....ftyp(he[iv][cxms]|m[is]f1)",
}
# MP4, QuickTime and 3GP by their brands, which leaves out sound and raw photos. WebM and AVI.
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
    for name, signature in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return name
    return None
