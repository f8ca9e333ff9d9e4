"""A table's file as rows of text: CSV with any delimiter, or each sheet of a workbook."""

import codecs
import csv
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from viewcone.coordinator.inputs.notes import TableNotes, quoted
from viewcone.coordinator.inputs.spreadsheet import unguarded
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import printable

MAX_TABLE_BYTES = 64 * 2**20  # half a million photos at 130 bytes a row
MAX_UNPACKED_BYTES = 4 * MAX_TABLE_BYTES
MAX_CELLS = 20_000_000
ZIP_START, _XLS_START = b"PK\3\4", b"\xd0\xcf\x11\xe0"
_DELIMITERS = ",;\t|"
# A few short names are too little to tell one country's code page from another's.
_ENCODINGS = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"
_EXTENT = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')
_OTHER_FORMATS = {b"SQLite format 3": "a GeoPackage", b"\0\0\x27\x0a": "a shapefile"}

Records = Iterator[tuple[int, list[str]]]  # each row's number, and its cells


class Sheet(NamedTuple):
    """One way to read the file."""

    records: Callable[[], Records]
    name: str | None = None
    delimiter: str | None = None


def sheets_of(data: bytes, encoding: str | None, notes: TableNotes) -> list[Sheet]:
    check_table_size(len(data))
    for start, name in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise BadInputError(f"{name} is not read: export it as GeoJSON")
    if data.startswith((ZIP_START, _XLS_START)):
        return _workbook_sheets(data)
    text = decoded(data, encoding, notes)
    return [Sheet(partial(_csv_records, text, each), None, each) for each in _DELIMITERS]


def check_table_size(size_bytes: int) -> None:
    if size_bytes > MAX_TABLE_BYTES:
        raise BadInputError(f"the table is over the limit of {MAX_TABLE_BYTES // 2**20} MiB")


def decoded(data: bytes, encoding: str | None, notes: TableNotes) -> str:
    import chardet  # slow to import

    found = encoding or chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
    ).get("encoding")
    found = found or "utf-8"
    try:
        text = data.decode(found).removeprefix("\ufeff")
    except LookupError:
        raise BadInputError(f"there is no encoding {quoted(found)}") from None
    except UnicodeError as error:
        raise BadInputError(
            f"this is not {found} text. Save it as 'CSV UTF-8', or give its --encoding"
        ) from error
    if not (encoding or data.isascii() or codecs.lookup(found).name.startswith("utf-8")):
        notes.warnings.append(f"Read as {found}. If letters look wrong, give --encoding.")
    return text


@contextmanager
def unpacked(data: bytes) -> Iterator[zipfile.ZipFile]:
    """A workbook or a KMZ, if what it holds is within the limit."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 2**20
                raise BadInputError(f"the file unpacks to over the limit of {limit} MiB")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise BadInputError("the file is cut short or damaged") from error


def _csv_records(text: str, delimiter: str) -> Records:
    # Strict, or else a quote left open would swallow all later rows without a word.
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    csv.field_size_limit(MAX_TABLE_BYTES)  # an outline in WKT is one long cell
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            yield number, _trimmed(cells)
    except csv.Error as error:
        raise BadInputError(
            f"row {number + 1}: a double quote is unclosed or misplaced ({printable(str(error))})"
        ) from error


def _workbook_sheets(data: bytes) -> list[Sheet]:
    from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook

    if data.startswith(ZIP_START):
        _check_workbook(data)
    try:
        workbook = load_workbook(io.BytesIO(data))
        grids = {
            each.name: workbook.get_sheet_by_name(each.name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for each in workbook.sheets_metadata
            if each.typ == SheetTypeEnum.WorkSheet and each.visible == SheetVisibleEnum.Visible
        }
    except CalamineError as error:
        raise BadInputError(f"not a workbook that can be read: {printable(str(error))}") from error
    return [Sheet(partial(_grid_records, grid), name) for name, grid in grids.items()]


def _check_workbook(data: bytes) -> None:
    """A sheet is read as a full rectangle, so one stray cell far out could fill the memory."""
    with unpacked(data) as archive:
        for name in archive.namelist():
            if name.lower().endswith(".shp"):
                raise BadInputError("a shapefile is not read: export it as GeoJSON")
            with archive.open(name) as part:
                extent = _EXTENT.search(part.read(4096))
            if extent and _column_number(extent[1]) * int(extent[2]) > MAX_CELLS:
                corner = (extent[1] + extent[2]).decode()
                raise BadInputError(
                    f"a sheet reaches to {corner}, over the limit of {MAX_CELLS:,} cells"
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _grid_records(grid: Iterable[Iterable[object]]) -> Records:
    for number, values in enumerate(grid, start=1):
        # A workbook holds every number as a float, an id too.
        yield number, _trimmed(f"{it:.15g}" if isinstance(it, float) else str(it) for it in values)


def _trimmed(written: Iterable[str]) -> list[str]:
    cells = [unguarded(cell.strip()).strip() for cell in written]
    while cells and not cells[-1]:
        cells.pop()
    return cells
