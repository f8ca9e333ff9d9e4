"""Reads a table that lists photos with their landmarks, tags and credit."""

import os
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import isclose
from pathlib import Path, PureWindowsPath
from typing import Literal

from viewcone.coordinator.inputs.cells import north_in, tags_in, yes_or_no
from viewcone.coordinator.inputs.columns import POSITION_COLUMNS, Columns, exif_headings
from viewcone.coordinator.inputs.notes import NO_OPTIONS, TableOptions, errors_at, quoted
from viewcone.coordinator.inputs.plausibility import outside_grid
from viewcone.coordinator.inputs.readers import parse_apart
from viewcone.coordinator.inputs.spreadsheet import ID_PREFIX
from viewcone.coordinator.inputs.tables import Row, read_table, table_bytes
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import clean_name, counted, is_web_address, printable, unprintable
from viewcone.shared.photos.folders import FoundPhotos, PhotoFile, file_problem, find_photos
from viewcone.shared.photos.layout import landmark_named
from viewcone.shared.photos.sidecars import SidecarFinder
from viewcone.shared.photos.tags import Tags, given_tags

_SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods"}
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
    "accuracy": (
        *("accuracy", "accuracym", "gpsaccuracy", "gpsaccuracym"),
        *exif_headings("gpshpositioningerror"),
    ),
    "heading": (
        *("heading", "bearing", "azimuth", "direction", *exif_headings("gpsimgdirection")),
        *("computedcompassangle", "compassangle", "compassheading", "compass", "cameraheading"),
        *("viewdirection", "gimbalyawdegree", "gimbalyaw", "yaw"),
    ),
    "heading_ref": (*exif_headings("gpsimgdirectionref"), "headingref", "directionref"),
    "author": ("author", "photographer", "creator", *exif_headings("artist"), "credit"),
    "licence": ("licence", "license", *exif_headings("copyright"), "rights"),
    "source_page": ("sourcepage",),
    "showable": ("showable", "show"),
}


def split_tables(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The tables, and all the other paths."""
    tables = [it for it in paths if it.suffix.lower() in _SUFFIXES and os.path.isfile(it)]  # noqa: PTH113
    return tables, [path for path in paths if path not in tables]


def find_queries(paths: Sequence[Path], options: TableOptions = NO_OPTIONS) -> FoundPhotos:
    """The photos of tables, folders and zips, none of which needs a landmark."""
    (tables, others), found = split_tables(paths), FoundPhotos()
    for table in tables:
        found.extend(read_photo_table(table, None, options, labelled=False))
    found.extend(find_photos(others))
    return found


def read_photo_table(
    path: Path,
    landmark: str | None = None,
    options: TableOptions = NO_OPTIONS,
    labelled: bool = True,
) -> FoundPhotos:
    """The photos that a table lists. `landmark` labels the rows that name none.

    One bad cell fails the whole table, while a missing file is only that file's problem.
    """
    with errors_at(printable(path)):
        locate = partial(_locate, folder=path.parent)
        data = table_bytes(path)
        found = parse_apart(parse_photo_table, data, locate, landmark, options, labelled)
    sidecars = SidecarFinder()
    found.photos = [replace(file, sidecars=sidecars.of(file.path)) for file in found.photos]
    found.notes = [f"{printable(path.name)}: {line}" for line in found.notes]
    return found


def parse_photo_table(
    data: bytes,
    locate: Callable[[str], Path],
    landmark: str | None,
    options: TableOptions = NO_OPTIONS,
    labelled: bool = True,
) -> FoundPhotos:
    """`locate` gives the file that a row's path means. Rows need no landmark unless `labelled`."""
    table = read_table(data, _COLUMNS, ["path"], options)
    found, rows = FoundPhotos(), table.rows
    if labelled and {"confidence", "best_candidate"} & {*table.headings}:
        rows = [_as_answer(row) for row in rows if "landmark" in row.cells or landmark]
        if unanswered := len(table.rows) - len(rows):
            table.notes.warnings.append(f"Left out {counted(unanswered, 'row')} with no landmark.")
    found.notes = table.notes.lines()
    from_exiftool = table.notes.columns.get("path") == "SourceFile"
    listed: set[PhotoFile] = set()
    placed = []  # named by row and not by file, since a job's notes outlive an erasure
    first_with_id: dict[str, tuple[int, Path]] = {}
    for row in rows:
        with errors_at(f"row {row.number}"):
            if "path" not in row.cells:
                raise BadInputError("the path is empty")
            path = locate(row.cells["path"])
            tags = _tags(row.cells, path, options.crs, from_exiftool)
            label = _label(row.cells, landmark) if labelled else None
            photo = _photo(row.cells, PhotoFile(path, tags=tags), label)
            if photo.own_id:
                number, other = first_with_id.setdefault(photo.own_id, (row.number, photo.path))
                if other != photo.path:
                    raise BadInputError(f"id {quoted(photo.own_id)} is also on row {number}")
        if photo in listed:
            continue
        listed.add(photo)
        placed.append((f"row {row.number}", tags.position))
        if problem := file_problem(photo.path):
            found.problems.append((photo.path, f"{problem} (row {row.number})"))
        else:
            found.photos.append(photo)
    found.notes += outside_grid(placed, options.crs)
    return found


def _as_answer(row: Row) -> Row:
    """In a table of answers, a curator corrects the name and leaves the ids beside it."""
    cells = {column: cell for column, cell in row.cells.items() if column != "landmark_id"}
    # A translated name is no landmark's, so then even the store's id is needed.
    id_ = row.others.get("own_id") or ("language" in row.others and row.cells.get("landmark_id"))
    if id_ and cells.get("landmark") == row.others.get("best_candidate"):
        cells["landmark_id"] = id_.removeprefix(ID_PREFIX)
    return Row(row.number, cells if "best_candidate" in row.others else row.cells, row.others)


def _tags(cells: dict[str, str], path: Path, crs: str | None, from_exiftool: bool) -> Tags:
    tags, north = tags_in(cells, crs), north_in(cells)
    if not (north == "M" or from_exiftool) or file_problem(path):
        return tags
    from viewcone.shared.photos.header import recorded_in_file  # it loads Pillow

    # exiftool repeats a photo's numbers, and only if asked its hemispheres and its north.
    own, position = recorded_in_file(path), tags.position
    if position and own.tags.position and not cells.keys() & {"latitude_ref", "longitude_ref"}:
        pairs = zip(position, own.tags.position, strict=True)
        if from_exiftool and all(isclose(given, abs(it), abs_tol=1e-4) for given, it in pairs):
            position = own.tags.position
    if isclose(tags.heading or 0, (own.heading or 0) % 360, abs_tol=0.01):
        north = north or own.heading_ref
    heading = own.true_heading(tags.heading, north, position)
    latitude, longitude = position or (None, None)
    return given_tags(latitude, longitude, tags.accuracy_m, heading)


def _label(cells: dict[str, str], default_landmark: str | None) -> str | None:
    label = cells.get("landmark", None if "landmark_id" in cells else default_landmark)
    if label is None and "landmark_id" not in cells:
        raise BadInputError(
            f"{quoted(cells['path'])} has no landmark. Fill a 'landmark' or 'landmark_id' "
            "column, write _unknown if it shows none, or give --landmark NAME"
        )
    return label


def _photo(cells: dict[str, str], file: PhotoFile, label: str | None) -> PhotoFile:
    name = None if label is None else landmark_named(label)
    negative = label is not None and name is None
    return replace(
        file,
        landmark=name,
        landmark_own_id=None if negative else _name(cells, "landmark_id"),
        own_id=_name(cells, "id"),
        author=_name(cells, "author"),
        licence=_name(cells, "licence"),
        source_page=_web_address(cells.get("source_page")),
        showable=yes_or_no(cells.get("showable", ""), "showable"),
    )


def _web_address(cell: str | None) -> str | None:
    if cell and not is_web_address(cell):
        raise BadInputError(f"the source page {quoted(cell)} is not an http or https address")
    return cell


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
    for spelling in (*spellings, unprintable(written)):
        for form in (spelling, *(unicodedata.normalize(form, spelling) for form in _ACCENT_FORMS)):
            if file_problem(folder / form) is None:
                return folder / form
    return Path(bare) if windows.drive else folder / spellings[1]
