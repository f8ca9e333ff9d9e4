"""The rows by which landmarks and photos are found.

A branch of the tree may keep a piece of a key after its row has gone. So no key holds a text or
a position of a photo, which an erasure would have to reach: only hashes of them.
"""

import hashlib
import math
import posixpath
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from viewcone.shared.catalogue.incoming import Piled
from viewcone.shared.catalogue.records import FileRecord, Landmark, Photo, Tombstone
from viewcone.shared.catalogue.tables import Rows
from viewcone.shared.context.geodesy import Position
from viewcone.shared.context.place import Place
from viewcone.shared.names import sort_key, words_of
from viewcone.shared.photos.regions import Polygon

# These prefixes are stored, so they keep their names even where the code has other words.
BY_NAME, BY_LANDMARK, UNPLACED, PILED = "order/", "album/", "unplaced/", "piled/"
MASKED = "masked/"
MARKS = "ingest/"  # the marks of every change, and not only of ingests
NEGATIVES = "-"
# The row of `labels_digest`. It sorts beside `BY_LANDMARK`, whose pages the same edits write.
LABELS = "album"
# A landmark lies in the finest grid whose cells are as large as its surroundings.
CELL_SIDES_M = (500, 4_000, 64_000)
_METRES_A_DEGREE = 110_500  # of latitude, at the least


def landmark_rows(id_: str, landmark: Landmark) -> Rows:
    prefixes = [] if landmark.undone else _names_of(landmark)
    if landmark.merged_into:
        prefixes.append(joined(landmark.merged_into))
    jobs = {landmark.added_by, *(change.job for change in landmark.corrections)}
    prefixes += [landmarks_of_change(job) for job in jobs if job]
    if landmark.is_live:
        prefixes.append(f"{BY_NAME}{sort_key(landmark.name)}\0/")
        prefixes += [f"{landmark_word(word)}\0/" for word in landmark_words(landmark)]
        prefixes.append(_cell_of(landmark.place) if landmark.place else UNPLACED)
    return {prefix + id_: 1 for prefix in prefixes}


def photo_rows(address: str, photo: Photo) -> Rows:
    jobs = {photo.added_by, *(change.job for change in photo.corrections)}
    prefixes = [photos_of_change(job) for job in jobs]
    prefixes += [photo_reference(text) for text in (photo.source, photo.details.own_id) if text]
    if photo.source.startswith("/"):  # an upload lies in no folder
        prefixes.append(folder(posixpath.dirname(photo.source)) + "/")
    prefixes += [showing(photo.picture)] if photo.picture else []
    prefixes += [with_parts(photo.landmark)] if photo.details.outlines("part") else []
    prefixes += [MASKED] if photo.details.mask else []
    prefixes += map(photo_word, words_of(photo_text(photo)))
    tags = photo.tags
    # With these, a training's snapshot and a landmark's place need no photo's record.
    summary = [
        photo.id,
        *([*tags.position, tags.accuracy_m, tags.heading] if tags.position else []),
    ]
    return {prefix + address: 1 for prefix in prefixes} | {
        landmark_photos(photo.landmark) + address: summary
    }


def tombstone_rows(id_: str, tombstone: Tombstone) -> Rows:
    return {tombstones_of_change(tombstone.taken_by) + id_: 1} if tombstone.taken_by else {}


def check_rows(address: str, photo: Photo) -> Rows:
    return {checks_of_change(photo.added_by) + address: 1}


def review_rows(id_: str, change: str) -> Rows:
    return {reviews_of_change(change) + id_: 1} if change else {}


def piled_rows(id_: str, piled: Piled) -> Rows:
    prefix = piled_of_change(piled.decided_by) if piled.decided_by else pile_group(piled.group)
    return {prefix + id_: 1}


def file_rows(key: str, file: FileRecord) -> Rows:
    return {files_holding(photo) + key: 1 for photo in file.photos}


def file_key(source: str) -> str:
    return f"{file_prefix(posixpath.dirname(source))}.{_hashed(source)}"


def file_prefix(path: str) -> str:
    """What the keys of all files start with, at any depth in this folder."""
    return "".join(_hashed(part)[:6] for part in posixpath.normpath(path).split("/") if part)


def files_holding(photo: str) -> str:
    return f"held/{_hashed(photo)}/"


def showing(picture: str) -> str:
    return f"picture/{_hashed(picture)}/"


def folder(path: str) -> str:
    return f"folder/{file_prefix(path)}"


def tombstones_of_change(change: str) -> str:
    return f"{marks_of(change)}departed/"


def label_digest(photo: str, landmark: str | None, mask: Sequence[Polygon] = ()) -> int:
    return int(_hashed(f"{photo}/{landmark}{''.join(map(str, mask))}"), 16)


def with_parts(landmark: str | None) -> str:
    return f"parts/{landmark or NEGATIVES}/"


def landmark_photos(landmark: str | None) -> str:
    return f"{BY_LANDMARK}{landmark or NEGATIVES}/"


def photos_of_change(change: str) -> str:
    return f"{marks_of(change)}photo/"


def landmarks_of_change(change: str) -> str:
    return f"{marks_of(change)}landmark/"


def checks_of_change(change: str) -> str:
    return f"{marks_of(change)}check/"


def reviews_of_change(change: str) -> str:
    return f"{marks_of(change)}review/"


def piled_of_change(change: str) -> str:
    return f"{marks_of(change)}piled/"


def marks_of(change: str) -> str:
    return f"{MARKS}{change}/"


def pile_group(group: str) -> str:
    return f"{PILED}{group}/"


def joined(landmark: str) -> str:
    return f"joined/{landmark}/"


def landmark_name(name: str) -> str:
    return f"name/{_hashed(name)}/"


def landmark_own_id(own_id: str) -> str:
    return f"own/{_hashed(own_id)}/"


def landmark_word(start: str) -> str:
    return f"word/{start}"


def landmark_words(landmark: Landmark) -> set[str]:
    return set(words_of(f"{landmark.name} {landmark.own_id or ''}"))


def photo_reference(text: str) -> str:
    return f"reference/{_hashed(text)}/"


def photo_word(word: str) -> str:
    return f"term/{_hashed(word)}/"


def photo_text(photo: Photo) -> str:
    texts = PurePosixPath(photo.source).stem, photo.details.own_id, photo.details.author
    return " ".join(filter(None, texts))


def surroundings_m(place: Place) -> float:
    """Beyond this distance, a camera with a good fix is not near the landmark."""
    return 1.1 * place.reach_m + 2.1 * place.uncertainty_m


def cells_around(position: Position, margin_m: float) -> Iterator[tuple[str, str]]:
    """Ranges of keys that hold every landmark whose surroundings come within the margin."""
    latitude, longitude = position
    for side in CELL_SIDES_M:
        across = (side + margin_m) / _METRES_A_DEGREE
        along = across / max(math.cos(math.radians(min(abs(latitude) + across, 90))), 1e-9)
        west, east = longitude + 180 - along, longitude + 180 + along
        spans = [(0.0, 360.0)] if along >= 180 else [(max(west, 0), min(east, 360))]
        if along < 180 and (west < 0 or east > 360):  # across the date line
            spans.append((west + 360, 360) if west < 0 else (0, east - 360))
        south, north = (_cell(max(latitude + 90 + way, 0), side) for way in (-across, across))
        for row in range(south, north + 1):
            for start, end in spans:
                yield (
                    _cell_key(side, row, _cell(start, side)),
                    _cell_key(side, row, _cell(end, side) + 1),
                )


def _names_of(landmark: Landmark) -> list[str]:
    own = [landmark_own_id(landmark.own_id)] if landmark.own_id else []
    return [*own, *map(landmark_name, (landmark.name, *landmark.former_names))]


def _cell_of(place: Place) -> str:
    side = next((it for it in CELL_SIDES_M if it >= surroundings_m(place)), CELL_SIDES_M[-1])
    return _cell_key(side, _cell(place.latitude + 90, side), _cell(place.longitude + 180, side))


def _cell(degrees: float, side: int) -> int:
    return int(degrees * _METRES_A_DEGREE / side)


def _cell_key(side: int, row: int, column: int) -> str:
    return f"cell/{side}/{row:05x}/{column:05x}/"


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
