"""Writes CSV that a spreadsheet opens as it was meant."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from numbers import Number

ID_PREFIX = "landmark:"  # or a spreadsheet would round an id that looks like a number
# A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
# Text that already has such apostrophes gets one more, so that reading can undo it exactly.
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|'*[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with the byte-order mark that Excel needs. None becomes an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_as_cell, header))
    writer.writerows(map(_as_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def unguarded(cell: str) -> str:
    """A cell's text without the apostrophe that `csv_bytes` puts before a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _as_cell(value: object) -> object:
    if value is None or isinstance(value, Number):
        return value
    text = str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text
