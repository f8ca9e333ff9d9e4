"""Reads a CSV that lists photos with their landmarks, tags and credit."""

import unicodedata
from collections.abc import Callable
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Literal

from viewcone.coordinator.inputs.cells import POSITION_COLUMNS, tags_in, yes_or_no
from viewcone.coordinator.inputs.tables import Columns, errors_at, quoted, read_rows, table_bytes
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import clean_name, printable
from viewcone.shared.photos.folders import FoundPhotos, PhotoFile, file_problem
from viewcone.shared.photos.layout import landmark_named

_ACCENT_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")  # macOS decomposes file names
_COLUMNS: Columns = {
    "path": (
        *("path", "filepath", "photopath", "imagepath", "sourcefile"),
        *("file", "filename", "photo", "image", "picture"),
    ),
    "landmark": ("landmark", "landmarkname", "label", "building", "place"),
    "landmark_id": ("landmarkid",),
    "id": ("photoid", "imageid", "id"),
    **POSITION_COLUMNS,
    "accuracy": ("accuracy", "accuracym", "gpsaccuracy", "gpsaccuracym", "gpshpositioningerror"),
    "heading": ("heading", "bearing", "azimuth", "direction", "gpsimgdirection"),
    "author": ("author", "photographer", "creator", "artist", "credit"),
    "licence": ("licence", "license"),
    "showable": ("showable", "show"),
}


def read_photo_table(path: Path, landmark: str | None = None) -> FoundPhotos:
    """The photos that a table lists. `landmark` labels the rows that name none.

    One bad cell fails the whole table, while a missing file is only that file's problem.
    """
    with errors_at(printable(path)):
        return parse_photo_table(table_bytes(path), partial(_locate, folder=path.parent), landmark)


def parse_photo_table(
    data: bytes, locate: Callable[[str], Path], landmark: str | None
) -> FoundPhotos:
    """`locate` gives the file that a row's path means."""
    found = FoundPhotos()
    listed: set[PhotoFile] = set()
    first_with_id: dict[str, tuple[int, Path]] = {}
    for row in read_rows(data, _COLUMNS, needed=["path"]):
        with errors_at(f"row {row.number}"):
            photo = _photo(row.cells, locate, landmark)
            if photo.own_id:
                number, other = first_with_id.setdefault(photo.own_id, (row.number, photo.path))
                if other != photo.path:
                    raise BadInputError(f"id {quoted(photo.own_id)} is also on row {number}")
        if photo in listed:
            continue
        listed.add(photo)
        if problem := file_problem(photo.path):
            found.problems.append((photo.path, f"{problem} (row {row.number})"))
        else:
            found.photos.append(photo)
    return found


def _photo(
    cells: dict[str, str], locate: Callable[[str], Path], default_landmark: str | None
) -> PhotoFile:
    if "path" not in cells:
        raise BadInputError("the path is empty")
    label = cells.get("landmark", None if "landmark_id" in cells else default_landmark)
    if label is None and "landmark_id" not in cells:
        raise BadInputError(
            f"{quoted(cells['path'])} has no landmark. Fill a 'landmark' or 'landmark_id' "
            "column, write _unknown if it shows none, or give --landmark NAME"
        )
    name = None if label is None else landmark_named(label)
    negative = label is not None and name is None
    return PhotoFile(
        path=locate(cells["path"]),
        landmark=name,
        negative=negative,
        landmark_own_id=None if negative else _name(cells, "landmark_id"),
        own_id=_name(cells, "id"),
        tags=tags_in(cells),
        author=_name(cells, "author"),
        licence=_name(cells, "licence"),
        showable=yes_or_no(cells.get("showable", ""), "showable"),
    )


def _name(cells: dict[str, str], column: str) -> str | None:
    return clean_name(cells[column]) if column in cells else None


def _locate(written: str, folder: Path) -> Path:
    """The file that a cell means, though the table was made on another system."""
    bare = written.strip('"')  # Explorer's "Copy as path" adds the quotes
    spellings = [written, bare.replace("\\", "/")]
    windows = PureWindowsPath(bare)
    if windows.drive:
        # C:\Users\me\photos\hall\1.jpg: the longest tail that exists beside the table. The bare
        # file name counts only in a folder of the same name, since IMG_0001.jpg is everywhere.
        parts = windows.parts[1:]
        spellings += ["/".join(parts[start:]) for start in range(len(parts) - 1)]
        if windows.parent.name in ("", folder.resolve().name):
            spellings.append(windows.name)
    for spelling in spellings:
        for form in (spelling, *(unicodedata.normalize(form, spelling) for form in _ACCENT_FORMS)):
            if file_problem(folder / form) is None:
                return folder / form
    return Path(bare) if windows.drive else folder / spellings[1]
