"""Changes to landmarks. Each mutates the draft that `edit_catalogue` gives it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.photo_edits import move_photos, remove_photos
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.errors import BadInputError, ConflictError
from viewcone.shared.names import UNKNOWN_FOLDER, clean_name


def rename_landmark(draft: Catalogue, reference: str, name: str) -> Landmark:
    directory = LandmarkDirectory(draft)
    renamed = _renamed(directory.find_to_change(reference), name)
    for other in directory.called(renamed.name):
        told_apart = other.id == renamed.id or (other.own_id and renamed.own_id)
        if other.is_live and other.name == renamed.name and not told_apart:
            raise ConflictError(
                f"there is already a landmark '{other.name}': merge the two, "
                "or give both an own id so that they can share the name"
            )
    return directory.put(renamed)


def place_landmark(
    draft: Catalogue, reference: str, position: tuple[float, float] | None
) -> Landmark:
    """Fix a landmark's position, or with None let its photos' tags decide again."""
    directory = LandmarkDirectory(draft)
    return directory.put(replace(directory.find_to_change(reference), position=position))


def describe_landmark(draft: Catalogue, reference: str, fields: Mapping[str, str]) -> Landmark:
    """Set free fields. An empty value deletes its field."""
    directory = LandmarkDirectory(draft)
    return directory.put(_described(directory.find_to_change(reference), fields))


def merge_landmarks(draft: Catalogue, reference: str, into: str) -> Landmark:
    directory = LandmarkDirectory(draft)
    joining, staying = directory.find_to_change(reference), directory.find(into)
    if joining.id == staying.id:
        raise BadInputError(f"'{reference}' and '{into}' are the same landmark")
    move_photos(draft, list(draft.photo_ids_of(joining.id)), staying.id)
    directory.put(replace(joining, merged_into=staying.id))
    return directory.put(_joined(staying, joining))


def remove_landmark(draft: Catalogue, reference: str) -> Landmark:
    directory = LandmarkDirectory(draft)
    landmark = directory.find_to_change(reference)
    remove_photos(draft, list(draft.photo_ids_of(landmark.id)))
    return directory.put(replace(landmark, removed=True))


@dataclass(frozen=True, slots=True)
class LandmarkRow:
    """A landmark as a table gives it: it has a name, an id of the caller's own, or both."""

    name: str | None = None
    own_id: str | None = None
    position: tuple[float, float] | None = None  # latitude, longitude
    fields: dict[str, str] = field(default_factory=dict)


@dataclass
class ImportReport:
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    left_removed: list[str] = field(default_factory=list)


def import_landmarks(draft: Catalogue, rows: Sequence[LandmarkRow]) -> ImportReport:
    """Add or update a landmark for each row of a table. What a row leaves out stays as it is."""
    directory, report = LandmarkDirectory(draft), ImportReport()
    for row in rows:
        known = directory.labelled(row.name, row.own_id)
        if known and not known.is_live:
            report.left_removed.append(known.name)
            continue
        if not known and not row.name:
            raise BadInputError(f"no landmark has the id '{row.own_id}', and its row has no name")
        landmark = known or directory.add(_usable_name(row.name or ""), row.own_id)
        updated = directory.put(_with_row(landmark, row))
        report.added += not known
        report.updated += bool(known) and updated != known
        report.unchanged += updated == known
    return report


def _joined(staying: Landmark, joining: Landmark) -> Landmark:
    """`staying` takes what it lacks. Where both have a value, the other becomes a free field."""
    fields, own_id = joining.fields | staying.fields, staying.own_id or joining.own_id
    displaced = {name: value for name, value in joining.fields.items() if value != fields[name]}
    if joining.own_id and joining.own_id != own_id:
        displaced["own id"] = joining.own_id
    fields |= {f"{name} ({joining.name})": value for name, value in displaced.items()}
    position = staying.position or joining.position
    return replace(staying, own_id=own_id, fields=fields, position=position)


def _with_row(landmark: Landmark, row: LandmarkRow) -> Landmark:
    if row.own_id and row.own_id != landmark.id:
        landmark = replace(landmark, own_id=row.own_id)
    # Only a row that is found by its id can be saying that the name has changed.
    if row.own_id and row.name:
        landmark = _renamed(landmark, row.name)
    # An export shows estimated places too: importing it again must not fix them for good.
    if row.position and not (landmark.place and row.position == landmark.place.position):
        landmark = replace(landmark, position=row.position)
    return _described(landmark, row.fields)


def _renamed(landmark: Landmark, name: str) -> Landmark:
    name = _usable_name(name)
    former = {*landmark.former_names, landmark.name} - {name}
    return replace(landmark, name=name, former_names=tuple(sorted(former)))


def _described(landmark: Landmark, fields: Mapping[str, str]) -> Landmark:
    merged = landmark.fields | {clean_name(name): value for name, value in fields.items()}
    return replace(landmark, fields={name: value for name, value in merged.items() if value})


def _usable_name(name: str) -> str:
    name = clean_name(name)
    if name.casefold() == UNKNOWN_FOLDER:
        raise BadInputError(f"'{name}' is for photos of no landmark, and cannot be a name")
    return name
