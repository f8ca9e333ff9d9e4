"""The downloads as a table to correct and ingest, and as a page to check it by."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from viewcone.coordinator.commons.files import CommonsFile
from viewcone.coordinator.commons.folder import Folder, write_whole
from viewcone.coordinator.evaluation.contact_sheet import sheet
from viewcone.coordinator.inputs.notes import errors_at
from viewcone.coordinator.inputs.spreadsheet import ID_PREFIX, csv_bytes
from viewcone.coordinator.inputs.tables import read_table, table_bytes
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.names import counted, is_web_address, printable

TABLE, SHEET = "photos.csv", "photos.html"
# `ingest` leaves out a row with no `landmark`, and takes `own_id` if that is the `best_candidate`.
HEADER = (
    *("landmark", "best_candidate", "left_out", "path", "own_id"),
    *("author", "licence", "source_page", "latitude", "longitude", "showable"),
)
Cells = dict[str, str]


def write_table_and_sheet(folder: Folder, landmarks: Sequence[Landmark]) -> list[Cells]:
    """Rows that are there stay as the curator left them, and new landmarks' rows follow."""
    rows = _rows_in(folder.path / TABLE)
    listed, owners = {row.get("own_id") for row in rows}, {}
    for row in rows:
        if row.get("landmark"):
            owners[row.get("path")] = row["landmark"]
    known = len(rows)
    for landmark in landmarks:
        own_id = landmark.own_id or ID_PREFIX + landmark.id
        for file in [] if own_id in listed else folder.downloads(landmark) or []:
            path = folder.photo(file).name
            if not file.left_out and path in owners:
                file.left_out = f"it is kept for {owners[path]}"
            elif not file.left_out:
                owners[path] = landmark.name
            rows.append(_row(landmark, own_id, path, file))
    if len(rows) > known:
        header = list(dict.fromkeys([*HEADER, *(heading for row in rows for heading in row)]))
        write_whole(folder.path / TABLE, csv_bytes(header, ([*map(it.get, header)] for it in rows)))
    if rows:
        write_whole(folder.path / SHEET, _sheet(rows).encode())
    return rows


def _rows_in(path: Path) -> list[Cells]:
    if not path.exists():
        return []
    with errors_at(printable(path)):
        table = read_table(table_bytes(path), {"path": ("path",)}, ["path"])
    return [row.cells | row.others for row in table.rows]


def _row(landmark: Landmark, own_id: str, path: str, file: CommonsFile) -> Cells:
    name, credit = landmark.name, (file.author, file.licence, file.source_page)
    cells = (
        *(None if file.left_out else name, name, file.left_out, path, own_id, *credit),
        *(file.latitude, file.longitude, "yes" if file.licence else "no"),
    )
    return {heading: str(it) for heading, it in zip(HEADER, cells, strict=True) if it is not None}


def _sheet(rows: Sequence[Cells]) -> str:
    figures: dict[str, list[str]] = {}
    for number, row in sorted(enumerate(rows, 2), key=lambda it: "landmark" not in it[1]):
        figures.setdefault(row.get("best_candidate", ""), []).append(_figure(number, row))
    sections = (
        f"<section><h2><b>{escape(name)}</b></h2><div>{''.join(own)}</div></section>"
        for name, own in sorted(figures.items())
    )
    advice = (
        f"Photos in a red frame are left out. To use one, copy “best_candidate” into “landmark” in "
        f"its row of {TABLE}. To leave out another, empty its “landmark”. Then ingest that file."
    )
    return sheet(f"{counted(len(rows), 'photo')} from Wikimedia Commons", advice, sections)


def _figure(number: int, row: Cells) -> str:
    credit = escape(", ".join(row[it] for it in ("author", "licence") if it in row) or "Source")
    if is_web_address(page := row.get("source_page", "")):
        credit = f'<a href="{escape(page)}">{credit}</a>'
    role, reason = (
        ("", "") if "landmark" in row else ("suspect", row.get("left_out", "you chose so"))
    )
    return (
        f'<figure class="{role}"><img src="./{escape(row.get("path", ""))}" alt="" loading="lazy">'
        f"<figcaption><b>Row {number}</b>{reason and ' is left out, as '}{escape(reason)}"
        f"<br>{credit}</figcaption></figure>"
    )
