"""What the files beside a photo say of it: XMP sidecars, and Google Takeout's JSON."""

import json
import re
import stat
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from viewcone.shared.errors import BadInputError
from viewcone.shared.photos.files import names_in, read_start, status_of
from viewcone.shared.photos.formats import PHOTO_SUFFIXES
from viewcone.shared.photos.layout import without_stub
from viewcone.shared.photos.limits import MAX_SIDECAR_BYTES, MAX_TAKEOUT_BYTES
from viewcone.shared.photos.other_programs import NameRole, folded, without_ending
from viewcone.shared.photos.tags import NO_SIDECAR, NO_TAGS, Sidecar, Tags, given_tags

_TAKEOUT_INFIX = ".supplemental-metadata"
_TAKEOUT_LONGEST = 46  # Takeout cuts a name off here, before it adds "(1)" and ".json"
_COPY_NUMBER = re.compile(r"(.*?)(\(\d+\))?", re.DOTALL)


class SidecarNames:
    """Tells which of one folder's files belong to which photo."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_key: dict[tuple[str, str], list[str]] = defaultdict(list)
        for name in sorted({name for name in names if is_sidecar(name)}):
            stem, _, kind = folded(name).rpartition(".")
            self._by_key[kind, _takeout_key(stem) if kind == "json" else stem].append(name)

    def of(self, photo: str) -> list[str]:
        """At most one of each kind: `1.jpg.xmp` before `1.xmp`."""
        if not self._by_key:
            return []
        name = PurePath(folded(photo))
        stem, number = _without_number(name.stem)
        original = without_ending(NameRole.EDITED, stem)
        takeout = [
            *(name.name, stem + name.suffix + number, original + name.suffix + number),
            *((original + name.suffix)[:_TAKEOUT_LONGEST] + number, original + number),
        ]
        if original != stem:  # an edit may be saved in another format
            takeout += [original + suffix + number for suffix in sorted(PHOTO_SUFFIXES)]
        found = []
        for kind, keys in (("xmp", [name.name, name.stem]), ("json", takeout)):
            fitting = [each for key in keys for each in self._by_key.get((kind, key), ())]
            found += [exact] if (exact := f"{photo}.{kind}") in fitting else fitting[:1]
        return found


class SidecarFinder:
    """Lists each folder once, however many of its photos are asked about."""

    def __init__(self) -> None:
        self._folders: dict[Path, SidecarNames] = {}

    def of(self, photo: Path) -> tuple[Path, ...]:
        folder = photo.parent
        if folder not in self._folders:
            self._folders[folder] = SidecarNames([])
            with suppress(OSError, ValueError):
                self._folders[folder] = SidecarNames(map(without_stub, names_in(folder)))
        return tuple(folder / name for name in self._folders[folder].of(photo.name))


def is_sidecar(name: str) -> bool:
    return name.lower().endswith((".xmp", ".json"))


def read_sidecars(photo: Path, sidecars: Sequence[Path]) -> Sidecar:
    """XMP is how people correct a photo, so it beats EXIF. Takeout only fills in a position."""
    if not sidecars:
        return NO_SIDECAR
    # These load Pillow, which a command that only uploads need not wait for.
    from viewcone.shared.photos import xmp
    from viewcone.shared.photos.header import Recorded, recorded_in, recorded_in_file

    said, fallback, is_unread = Recorded(), NO_TAGS, False
    for path in sidecars:
        try:
            if path.suffix.lower() == ".xmp":
                properties = xmp.properties_of(xmp.parse(_bytes(path, MAX_SIDECAR_BYTES)))
                said = recorded_in(properties, gps={}, main={})
            else:
                fallback = _takeout_tags(json.loads(_bytes(path, MAX_TAKEOUT_BYTES)))
        except (OSError, ValueError, RecursionError):
            is_unread = True
    own = recorded_in_file(photo) if said.heading_ref == "M" or fallback.position else Recorded()
    tags = said.tags if own.tags.position else said.tags.over(fallback)
    heading = own.true_heading(said.heading, said.heading_ref, tags.position)
    return Sidecar(Tags(**dict(tags) | {"heading": heading}), said.author, said.licence, is_unread)


def _bytes(path: Path, most: int) -> bytes:
    status = status_of(path)
    if not stat.S_ISREG(status.mode) or status.size > most:
        raise ValueError("not a sidecar")
    return read_start(path, status.size)


def _takeout_tags(record: Any) -> Tags:
    for field in ("geoData", "geoDataExif"):
        with suppress(ValueError, LookupError, TypeError, OverflowError, BadInputError):
            place = record[field]
            position = float(place["latitude"]), float(place["longitude"])
            if any(position):
                return given_tags(*position)
    return NO_TAGS


def _takeout_key(stem: str) -> str:
    """As "1.jpg.supplemental-me(2)" gives "1.jpg(2)"."""
    stem, number = _without_number(stem)
    start, dot, end = stem.rpartition(".")
    return (start if dot and _TAKEOUT_INFIX.startswith(dot + end) else stem) + number


def _without_number(stem: str) -> tuple[str, str]:
    match = _COPY_NUMBER.fullmatch(stem)
    return (match[1], match[2] or "") if match else (stem, "")
