"""The one reader of tables, as spreadsheets save them and as people type them."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from viewcone.coordinator.inputs.cells import has_value
from viewcone.coordinator.inputs.columns import (
    Columns,
    Samples,
    assign_columns,
    chosen_columns,
    guessed_position,
    heading_key,
    unused_warnings,
)
from viewcone.coordinator.inputs.limits import MAX_TABLE_BYTES
from viewcone.coordinator.inputs.notes import (
    NO_OPTIONS,
    TableNotes,
    TableOptions,
    errors_at,
    quoted,
)
from viewcone.coordinator.inputs.sheets import Sheet, sheets_of
from viewcone.shared.errors import BadInputError
from viewcone.shared.photos.files import cause_of, read_start

_HEADER_SEARCH_ROWS = 50
_SAMPLED_CELLS = 20
_TOTAL = re.compile(
    r"(grand |sub ?)?(totals?|totalt|totale|totaal|sum|summe|summa|suma|somme|gesamt(summe)?"
    r"|average|count)\b[\W\d]*(rows|items|landmarks|photos)?\W*",
    re.IGNORECASE,
)
_REMARK = re.compile(
    r"```|# |(source|notes?|generated|exported|printed)( on| at| by|:)", re.IGNORECASE
)

Cells = Mapping[str, str]
# The columns that a table's headings leave open to it, and any that they settle.
Dialect = Callable[[Collection[str]], tuple[Columns, Cells]]


@dataclass(frozen=True, slots=True)
class Row:
    """A row's filled cells: `cells` by known column, `others` by their own heading."""

    number: int  # as a spreadsheet counts rows
    cells: dict[str, str]
    others: dict[str, str]

    @classmethod
    def of(cls, number: int, by_heading: Cells, assigned: Cells) -> "Row":
        filled = {heading: cell for heading, cell in by_heading.items() if heading and cell}
        cells = {column: filled[it] for column, it in assigned.items() if it in filled}
        used = set(assigned.values())
        return cls(number, cells, {it: cell for it, cell in filled.items() if it not in used})


@dataclass(frozen=True)
class Table:
    headings: list[str]
    rows: list[Row]
    notes: TableNotes


def read_table(
    data: bytes,
    columns: Columns,
    needed: Collection[str],
    options: TableOptions = NO_OPTIONS,
    dialect: Dialect | None = None,
) -> Table:
    """The rows under the header, which is the line that names one of the `needed` columns."""
    notes, dialect = TableNotes(), dialect or (lambda headings: (columns, {}))
    sheets = sheets_of(data, options.encoding, notes)
    sheet, header_number, headings = _find_header(sheets, dialect, needed, options, notes)
    records = dict(_body(sheet, header_number, headings, notes))
    with errors_at(f"row {header_number}"):
        columns, settled = dialect(headings)
        chosen = {**settled, **chosen_columns(headings, columns, options.columns)}
        notes.columns = assign_columns(headings, columns, chosen)
    if "latitude" in columns:
        settle_position(samples_of(records.values()), columns, options, notes)
    rows = (Row.of(number, cells, notes.columns) for number, cells in records.items())
    return Table(headings, [row for row in rows if row.cells or row.others], notes)


def settle_position(
    samples: Samples, columns: Columns, options: TableOptions, notes: TableNotes
) -> None:
    """Find the position if no heading named it, and tell of what looks like one and is left."""

    def unused() -> Samples:
        return {it: cells for it, cells in samples.items() if it not in notes.columns.values()}

    if {"latitude", "longitude", "position", "lonlat"}.isdisjoint(
        [*notes.columns, *options.columns]
    ):
        notes.columns |= guessed_position(unused(), options.crs)
    notes.warnings += unused_warnings(unused(), notes.columns, columns)


def samples_of(records: Iterable[Cells]) -> Samples:
    samples: dict[str, list[str]] = defaultdict(list)
    for record in records:
        for heading, cell in record.items():
            if heading and len(samples[heading]) < _SAMPLED_CELLS and has_value(cell):
                samples[heading].append(cell)
    return dict(samples)


def table_bytes(path: Path) -> bytes:
    try:
        return read_start(path, MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise BadInputError(cause_of(error)) from error


def _body(
    sheet: Sheet, header_number: int, headings: list[str], notes: TableNotes
) -> Iterator[tuple[int, Cells]]:
    for number, cells in islice(sheet.records(), header_number, None):
        if not cells or cells == headings:  # the header comes again in joined files
            continue
        if _is_total(cells):
            notes.warnings.append(f"row {number}: left out, as it is a total")
        elif len(cells) == 1 and _REMARK.match(cells[0]):
            notes.warnings.append(f"row {number}: left out, as it is a remark")
        elif len(cells) > len(headings) and sheet.delimiter:
            stray = next(filter(None, cells[len(headings) :]))
            raise BadInputError(
                f"row {number}: {quoted(stray)} lies past the header's last column. "
                f"Give it a heading, or put double quotes around values with {sheet.delimiter!r}"
            )
        else:
            yield number, dict(zip(headings, cells, strict=False))


def _is_total(cells: list[str]) -> bool:
    """A word such as "Total", with nothing but numbers beside it."""
    words = list(islice((cell for cell in cells if re.search(r"[^\W\d]{2}|^[A-Z]\d", cell)), 2))
    return len(words) == 1 and _TOTAL.fullmatch(words[0]) is not None


def _find_header(
    sheets: list[Sheet],
    dialect: Dialect,
    needed: Collection[str],
    options: TableOptions,
    notes: TableNotes,
) -> tuple[Sheet, int, list[str]]:
    """The sheet, row number and headings of the early row that names most columns."""
    candidates = []
    for sheet in sheets:
        with suppress(BadInputError):  # quotes look misplaced under the wrong delimiter
            for number, cells in islice(sheet.records(), _HEADER_SEARCH_ROWS):
                columns, settled = dialect(cells)
                keys = set(map(heading_key, cells))
                named = {*settled, *(it for it, known in columns.items() if keys & set(known))}
                named |= {it for it, own in options.columns.items() if heading_key(own) in keys}
                if not named.isdisjoint(needed):
                    rank = len(named), sum(map(bool, cells)) > 1, -number  # a title is one cell
                    candidates.append((rank, sheet, number, cells))
    if not candidates:
        wanted = " or ".join(f"'{column}'" for column in needed)
        raise BadInputError(
            f"the table has no header row with a column named {wanted}. "
            f"If it goes by another heading, give --column {next(iter(needed))}=HEADING"
        )
    _, best, number, headings = max(candidates, key=lambda candidate: candidate[0])
    for name in dict.fromkeys(sheet.name for _, sheet, _, _ in candidates):
        if name and best.name and name != best.name:
            notes.warnings.append(f"Read the sheet {quoted(best.name)}, and not {quoted(name)}.")
    return best, number, headings
