"""The keywords that a photo carries, in each of the lists that programs keep them in."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import cast

from PIL import Image, IptcImagePlugin
from PIL.ImageFile import ImageFile

from viewcone.shared.names import printable
from viewcone.shared.photos import xmp
from viewcone.shared.photos.container import opened

_IPTC_KEYWORDS = 2, 25


@dataclass(frozen=True)
class Keywords:
    flat: list[str] = field(default_factory=list)  # dc:subject
    nested: list[str] = field(default_factory=list)  # Lightroom's, as in "Trips|Oslo"
    tags: list[str] = field(default_factory=list)  # digiKam's, as in "Trips/Oslo"
    legacy: list[str] = field(default_factory=list)  # IPTC's, from before XMP


def read_keywords(data: bytes) -> Keywords:
    with opened(data) as image:
        packet, legacy = image.info.get("xmp"), _iptc_keywords(image)
    flat, nested, tags, pdf = xmp.read_lists(
        packet, "subject", "hierarchicalsubject", "tagslist", "keywords"
    )
    return Keywords(flat, nested, tags, legacy or pdf)


def _iptc_keywords(image: Image.Image) -> list[str]:
    with suppress(Exception):  # broken metadata costs the tag, never the photo
        found = (IptcImagePlugin.getiptcinfo(cast(ImageFile, image)) or {}).get(
            _IPTC_KEYWORDS
        ) or []
        words = map(_decoded, found if isinstance(found, list) else [found])
        return [printable(word) for word in words if word]
    return []


def _decoded(word: bytes | None) -> str:
    """IPTC seldom says which it is, and what is not UTF-8 is Windows-1252 to exiftool too."""
    word = (word or b"").strip(b"\0 ")
    with suppress(UnicodeError):
        return word.decode()
    return word.decode("cp1252", "replace")
