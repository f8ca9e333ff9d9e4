"""A table's file as rows of text: CSV with any delimiter, or each sheet of a workbook."""

import codecs
import csv
import io
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from viewcone.coordinator.inputs.limits import MAX_TABLE_BYTES, check_table_size
from viewcone.coordinator.inputs.notes import TableNotes, quoted
from viewcone.coordinator.inputs.sparql_tsv import TSV_HEADER, tsv_rows
from viewcone.coordinator.inputs.spreadsheet import unguarded
from viewcone.coordinator.inputs.workbooks import XLS_START, ZIP_START, Grid, grids_of
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import printable

_DELIMITERS = ",;\t|"
# A few short names are too little to tell one country's code page from another's.
_ENCODINGS = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"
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
    if data.startswith((ZIP_START, XLS_START)):
        return [Sheet(partial(_grid_records, grid), name) for name, grid in grids_of(data).items()]
    text = decoded(data, encoding, notes)
    if TSV_HEADER.match(text):
        return [Sheet(lambda: enumerate(map(_trimmed, tsv_rows(text)), start=1))]
    return [Sheet(partial(_csv_records, text, each), None, each) for each in _DELIMITERS]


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


def _grid_records(grid: Grid) -> Records:
    return enumerate(map(_trimmed, grid), start=1)


def _trimmed(written: Iterable[str]) -> list[str]:
    cells = [cell and unguarded(cell.strip()).strip() for cell in written]
    while cells and not cells[-1]:
        cells.pop()
    return cells
