"""The cells of xlsx, xls and ods files, as text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from viewcone.coordinator.inputs.limits import MAX_CELLS, MIB, most_unpacked_bytes
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import printable

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

ZIP_START, XLS_START = b"PK\3\4", b"\xd0\xcf\x11\xe0"
_EXTENT = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')
_CELL_BYTES = 20  # the least that an xlsx spends on a cell

Grid = list[list[str]]


def grids_of(data: bytes) -> dict[str, Grid]:
    """Each visible sheet by its name, from its first row on."""
    if data.startswith(ZIP_START):
        _check_parts(data)
    grids: dict[str, Grid] = {}
    left = limit = most_unpacked_bytes(len(data))
    for sheet in _sheets(data):
        grid = grids[sheet.name] = []
        for values in sheet.iter_rows():
            filled = len(values) - values.count("")
            # A workbook holds every number as a float, an id too.
            texts = (f"{it:.15g}" if isinstance(it, float) else str(it) for it in values)
            grid.append(list(texts) if filled else [])
            left -= filled * _CELL_BYTES + sum(map(len, grid[-1]))
            if left < 0:
                raise BadInputError(
                    f"its cells hold more than {limit // MIB} MiB, the limit for a file of its "
                    "size: save it as CSV"
                )
    return grids


@contextmanager
def unpacked(data: bytes) -> Iterator[zipfile.ZipFile]:
    """A workbook or a KMZ, if what it holds is within the limit."""
    limit = most_unpacked_bytes(len(data))
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > limit:
                raise BadInputError(
                    f"the file unpacks to over {limit // MIB} MiB, the limit for one of its size: "
                    "save it as CSV or KML"
                )
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise BadInputError("the file is cut short or damaged") from error


def _sheets(data: bytes) -> list["CalamineSheet"]:
    """Each is a full rectangle in memory, however few of its cells are filled."""
    from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook

    sheets, cells = [], 0
    try:
        workbook = load_workbook(io.BytesIO(data))
        for each in workbook.sheets_metadata:
            if each.typ == SheetTypeEnum.WorkSheet and each.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(each.name, load_merged_cells=False)
                if sheet.end:
                    sheets.append(sheet)
                    rows, columns = sheet.end[0] + 1, sheet.end[1] + 1
                    cells += rows * columns
                    _check_cells(cells, f"row {rows} and column {columns}")
    except CalamineError as error:
        raise BadInputError(f"not a workbook that can be read: {printable(str(error))}") from error
    return sheets


def _check_parts(data: bytes) -> None:
    """Checks the sizes that the sheets declare. If they lie, the memory limit stops the reader."""
    with unpacked(data) as archive:
        for entry in archive.infolist():
            if entry.filename.lower().endswith(".shp"):
                raise BadInputError("a shapefile is not read: export it as GeoJSON")
            with archive.open(entry) as part:
                if extent := _EXTENT.search(part.read(4096)):
                    corner = (extent[1] + extent[2]).decode()
                    _check_cells(_column_number(extent[1]) * int(extent[2]), corner)


def _check_cells(cells: int, corner: str) -> None:
    if cells > MAX_CELLS:
        raise BadInputError(
            f"a sheet reaches to {corner}, which takes the workbook over the limit of "
            f"{MAX_CELLS:,} cells"
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
