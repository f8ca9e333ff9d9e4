"""An audit as a spreadsheet of fixes, and that spreadsheet read back once it is edited."""

from collections import Counter

from viewcone.coordinator.actions.audit import AuditView
from viewcone.coordinator.actions.fixes import Action, Fix
from viewcone.coordinator.inputs.columns import Columns
from viewcone.coordinator.inputs.notes import errors_at, quoted
from viewcone.coordinator.inputs.spreadsheet import ID_PREFIX, csv_bytes
from viewcone.coordinator.inputs.tables import read_table
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.errors import BadInputError

HEADER = ("number", "action", "to", "landmark", "reason", "photo", "id")
_PHOTO = "photo:"  # to a photo's id what `ID_PREFIX` is to a landmark's
_COLUMNS: Columns = {"action": ("action",), "to": ("to",), "id": ("id",)}


def fixes_as_csv(catalogue: Catalogue, audit: AuditView) -> bytes:
    """Only suggested moves are filled in. A row with no action changes nothing."""
    namesakes = Counter(landmark.name for landmark in catalogue.live_landmarks())

    def destination(landmark_id: str | None) -> str | None:
        name = catalogue.landmarks[landmark_id].name if landmark_id else None
        return f"{ID_PREFIX}{landmark_id}" if name and namesakes[name] > 1 else name

    rows: list[list[object]] = [
        [
            Action.MOVE if suspect.suggested else None,
            destination(suspect.suggested_id),
            suspect.landmark,
            suspect.reason,
            suspect.photo,
            _PHOTO + suspect.id,
        ]
        for suspect in audit.suspects
    ]
    rows += [
        [None, destination(pair.other_id), pair.landmark, pair.reason, None, pair.id]
        for pair in audit.pairs
    ]
    return csv_bytes(HEADER, ([number, *row] for number, row in enumerate(rows, start=1)))


def read_fixes(table: bytes) -> list[Fix]:
    fixes: dict[str, Fix] = {}
    for row in read_table(table, _COLUMNS, needed=["action"]).rows:
        if "action" not in row.cells:
            continue
        with errors_at(f"row {row.number}"):
            fix = _fix(row.cells)
            if fixes.setdefault(fix.id, fix) != fix:
                raise BadInputError("an earlier row has the same id and another fix")
    return list(fixes.values())


def _fix(cells: dict[str, str]) -> Fix:
    try:
        action = Action(cells["action"].lower())
    except ValueError:
        known = ", ".join(Action)
        raise BadInputError(f"{quoted(cells['action'])} is not one of {known}") from None
    if "id" not in cells:
        raise BadInputError("the id is empty")
    if action in (Action.MOVE, Action.MERGE) and "to" not in cells:
        raise BadInputError(f"a {action} needs a landmark in the column 'to'")
    to = cells["to"].removeprefix(ID_PREFIX) if "to" in cells else None
    return Fix(cells["id"].removeprefix(_PHOTO), action, to)
