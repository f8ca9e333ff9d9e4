"""Adding and updating landmarks from a list."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.landmark_edits import (
    described,
    renamed,
    require_own_id,
    require_own_name,
    usable_name,
)
from viewcone.shared.catalogue.publishing import private_among, settle_fields
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.context.geodesy import Position
from viewcone.shared.context.place import Place
from viewcone.shared.errors import BadInputError

_FIELD = "field:"
_DECIMALS = range(4, 18)  # to which a spreadsheet may round a position that nobody touched


@dataclass(frozen=True, slots=True)
class LandmarkRow:
    """A landmark as a list gives it. What it leaves out stays as it is."""

    name: str | None = None
    own_id: str | None = None
    position: Position | None = None
    fields: dict[str, str] = field(default_factory=dict)  # an empty value deletes its field
    # Only a row of an export has these.
    landmark_id: str | None = None
    estimate: Position | None = None  # the position that was exported, if nobody had given it
    clears_own_id: bool = False
    clears_position: bool = False
    place: str = field(default="", compare=False)  # in its file


@dataclass(frozen=True)
class ImportChange:
    """Each value that changes, by `name`, `id`, `position` or `field:` and a free field's name."""

    landmark: str
    landmark_id: str
    added: bool
    before: dict[str, str | None]
    after: dict[str, str | None]


@dataclass
class ImportReport:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    left_removed: list[str] = field(default_factory=list)
    changes: list[ImportChange] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)  # the heading that each was read from
    warnings: list[str] = field(default_factory=list)
    dry_run: bool = False
    # Those that it gave to a landmark for the first time, and that apps do not see.
    private_fields: list[str] = field(default_factory=list)


def exported_row(landmark: Landmark) -> LandmarkRow:
    position = landmark.place.position if landmark.place else None
    estimate = None if landmark.position else position
    return LandmarkRow(
        landmark.name, landmark.own_id, position, landmark.fields, landmark.id, estimate
    )


def import_landmarks(draft: Catalogue, rows: Sequence[LandmarkRow]) -> ImportReport:
    settle_fields(draft)  # a dry run's draft comes from no edit
    directory, report = LandmarkDirectory(draft), ImportReport()
    # An export's rows go first, so that a new row can take a name which one of them gives up.
    for row in sorted(rows, key=lambda row: not row.landmark_id):
        exported = draft.landmarks.get(row.landmark_id or "")
        exported = None if exported and exported.undone else exported
        known = exported or directory.labelled(row.name, row.own_id)
        if known and not known.is_live:
            report.left_removed.append(known.name)
        elif not known and not row.name:
            cause = f"no landmark has the id '{row.own_id or row.landmark_id}', and it has no name"
            report.warnings.append(f"{row.place}: {cause}, so it was left out")
        else:
            landmark = known or directory.add(usable_name(row.name or ""), row.own_id)
            landmark = _with_row(landmark, row, is_new=not known)
            _count(known, directory.put(_cleared(landmark, row) if exported else landmark), report)
    if rows and len(report.warnings) == len(rows):
        raise BadInputError(f"{report.warnings[0]}, as was every other row")
    for change in report.changes:  # only now, since two rows may swap names
        if not change.added:
            _require_distinct(directory, draft.landmarks[change.landmark_id], change)
    new = (name for it in report.changes for name, before in it.before.items() if before is None)
    fields = (name.removeprefix(_FIELD) for name in new if name.startswith(_FIELD))
    report.private_fields = private_among(draft, fields)
    return report


def _with_row(landmark: Landmark, row: LandmarkRow, is_new: bool) -> Landmark:
    # Only a row that is found by an id can be saying that the name has changed.
    if row.name and (row.own_id or row.landmark_id == landmark.id):
        landmark = renamed(landmark, row.name)
    if row.own_id and row.own_id != landmark.id:
        landmark = replace(landmark, own_id=row.own_id)
    # An export shows estimated places too: importing it again must not fix them for good.
    shown = [row.estimate, landmark.place.position if landmark.place else None]
    if row.position and not any(_is_rounded(row.position, it) for it in shown if it):
        landmark = replace(landmark, position=row.position)
    elif is_new and row.position:  # another store's estimate, until photos here give one
        landmark = replace(
            landmark, place=Place(latitude=row.position[0], longitude=row.position[1])
        )
    return described(landmark, row.fields)


def _cleared(landmark: Landmark, row: LandmarkRow) -> Landmark:
    return replace(
        landmark,
        own_id=None if row.clears_own_id else landmark.own_id,
        position=None if row.clears_position else landmark.position,
    )


def _is_rounded(given: Position, exact: Position) -> bool:
    return all(
        any(abs(written - round(value, decimals)) < 1e-12 for decimals in _DECIMALS)
        for written, value in zip(given, exact, strict=True)
    )


def _require_distinct(
    directory: LandmarkDirectory, landmark: Landmark, change: ImportChange
) -> None:
    if change.after.keys() & {"name", "id"}:
        require_own_name(directory, landmark)
    if change.after.get("id"):
        require_own_id(directory, landmark)


def _count(known: Landmark | None, landmark: Landmark, report: ImportReport) -> None:
    before, after = _values(known) if known else {}, _values(landmark)
    changed = [name for name in after | before if before.get(name) != after.get(name)]
    report.added += not known
    report.updated += bool(known and changed)
    report.unchanged += not changed
    if changed:
        old, new = ({name: values.get(name) for name in changed} for values in (before, after))
        report.changes.append(ImportChange(landmark.name, landmark.id, not known, old, new))


def _values(landmark: Landmark) -> dict[str, str | None]:
    position = landmark.position and "{:.12g}, {:.12g}".format(*landmark.position)
    fields = {_FIELD + name: value for name, value in landmark.fields.items()}
    return {"name": landmark.name, "id": landmark.own_id, "position": position, **fields}
