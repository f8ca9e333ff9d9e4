"""The one reader of CSV tables, as spreadsheets save them and as people type them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from viewcone.coordinator.inputs.spreadsheet import unguarded
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import printable

MAX_TABLE_BYTES = 64 * 2**20  # half a million photos at 130 bytes a row
_DELIMITERS = ",;\t|"
_HEADER_SEARCH_ROWS = 50
_UNIT = re.compile(r"(?<=.)(in)?((decimal)?deg(rees)?|decimal|dd|wgs84|metres|meters)$")

# For each column, the headings that it may go by. The first wins where a table has several.
Columns = Mapping[str, tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class Row:
    """A row's filled cells: `cells` by known column, `others` by their own heading."""

    number: int  # as a spreadsheet counts rows
    cells: dict[str, str]
    others: dict[str, str]


def read_rows(data: bytes, columns: Columns, needed: Collection[str]) -> Iterator[Row]:
    """The rows under the header, which is the line that names one of the `needed` columns."""
    text = _text(data)
    delimiter, header_number, headings = _find_header(text, columns, needed)
    with errors_at(f"row {header_number}"):
        known = assign_columns(headings, columns)
    for number, cells in islice(_records(text, delimiter), header_number, None):
        if cells == headings:  # the header comes again in joined files
            continue
        row = Row(number, {}, {})
        for index, cell in enumerate(cells):
            heading = headings[index] if index < len(headings) else None
            if cell and heading is None:
                raise BadInputError(
                    f"row {number}: {quoted(cell)} lies past the header's last column. "
                    f"Give it a heading, or put double quotes around values with {delimiter!r}"
                )
            if cell and heading in known:
                row.cells[known[heading]] = cell
            elif cell and heading:
                row.others[heading] = cell
        if row.cells or row.others:
            yield row


def assign_columns(headings: Collection[str], columns: Columns) -> dict[str, str]:
    """The known column that each heading stands for. Other headings are left out."""
    for heading, count in Counter(filter(None, headings)).items():
        if count > 1:
            raise BadInputError(f"two columns are headed {quoted(heading)}")
    keys = {heading: heading_key(heading) for heading in headings}
    known = {}
    for column, aliases in columns.items():
        for alias in aliases:
            matches = [heading for heading, key in keys.items() if key == alias]
            if len(matches) > 1:
                raise BadInputError(
                    f"both {quoted(matches[0])} and {quoted(matches[1])} give the {column}"
                )
            if matches:
                known[matches[0]] = column
                break
    return known


def heading_key(heading: str) -> str:
    """A heading without case, punctuation or unit: "GPS_Lat (deg)" gives "gpslat"."""
    return _UNIT.sub("", re.sub(r"[\W_]", "", heading.casefold()))


def table_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise BadInputError((error.strerror or "cannot be read").lower()) from error


def check_table_size(size_bytes: int) -> None:
    if size_bytes > MAX_TABLE_BYTES:
        raise BadInputError(f"the table is over the limit of {MAX_TABLE_BYTES // 2**20} MiB")


@contextmanager
def errors_at(place: str) -> Iterator[None]:
    """Puts `place` before the message of any BadInputError in the block."""
    try:
        yield
    except BadInputError as error:
        raise BadInputError(f"{place}: {error}") from error


def quoted(value: str) -> str:
    """A cell's text as an error message shows it."""
    return f"'{printable(value[:80])}{'…' if len(value) > 80 else ''}'"


def _text(data: bytes) -> str:
    check_table_size(len(data))
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInputError(
            f"line {line} is not UTF-8 text. Save the table as 'CSV UTF-8'"
        ) from error


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # Strict, or else a quote left open would swallow all later rows without a word.
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            cells = [unguarded(cell.strip()).strip() for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            yield number, cells
    except csv.Error as error:
        raise BadInputError(
            f"row {number + 1}: a double quote is unclosed or misplaced ({printable(str(error))})"
        ) from error


def _find_header(
    text: str, columns: Columns, needed: Collection[str]
) -> tuple[str, int, list[str]]:
    """The delimiter, row number and headings of the early row that names most columns."""
    column_of = {alias: column for column, aliases in columns.items() for alias in aliases}
    candidates = []
    for delimiter in _DELIMITERS:
        with suppress(BadInputError):  # quotes look misplaced under the wrong delimiter
            for number, cells in islice(_records(text, delimiter), _HEADER_SEARCH_ROWS):
                named = {column_of.get(heading_key(cell)) for cell in cells} - {None}
                if not named.isdisjoint(needed):
                    rank = len(named), sum(map(bool, cells)) > 1, -number  # a title is one cell
                    candidates.append((rank, delimiter, number, cells))
    if not candidates:
        wanted = " or ".join(f"'{columns[column][0]}'" for column in needed)
        raise BadInputError(f"the table has no header row with a column named {wanted}")
    return max(candidates, key=lambda candidate: candidate[0])[1:]
