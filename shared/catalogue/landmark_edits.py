"""Changes to landmarks. Each mutates the draft that `edit_catalogue` gives it."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.photo_edits import move_photos, remove_photos
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.errors import BadInputError, ConflictError
from viewcone.shared.names import UNKNOWN_FOLDER, clean_name


def add_landmark(draft: Catalogue, name: str, change: str) -> Landmark:
    directory = LandmarkDirectory(draft)
    require_own_name(directory, landmark := directory.add(usable_name(name), None, change))
    return landmark


def rename_landmark(draft: Catalogue, reference: str, name: str) -> Landmark:
    directory = LandmarkDirectory(draft)
    landmark = renamed(directory.find_to_change(reference), name)
    require_own_name(directory, landmark)
    return directory.put(landmark)


def name_rivals(directory: LandmarkDirectory, landmark: Landmark) -> list[Landmark]:
    """The other live landmarks of its name, unless both have an own id to tell them apart."""
    called = directory.called_only if landmark.own_id else directory.called
    others = (it for it in called(landmark.name) if it.is_live and it.id != landmark.id)
    return [other for other in others if other.name == landmark.name]


def own_id_rivals(directory: LandmarkDirectory, landmark: Landmark) -> list[Landmark]:
    owners = directory.owners(landmark.own_id) if landmark.own_id else []
    return [other for other in owners if other.is_live and other.id != landmark.id]


def require_own_name(
    directory: LandmarkDirectory, landmark: Landmark, tolerated: Collection[str] = ()
) -> None:
    for other in name_rivals(directory, landmark):
        if other.id not in tolerated:
            raise ConflictError(
                f"there is already a landmark '{other.name}': merge the two, "
                "or give both an own id so that they can share the name"
            )


def require_own_id(
    directory: LandmarkDirectory, landmark: Landmark, tolerated: Collection[str] = ()
) -> None:
    for other in own_id_rivals(directory, landmark):
        if other.id not in tolerated:
            raise BadInputError(f"the id '{landmark.own_id}' already belongs to '{other.name}'")


def place_landmark(
    draft: Catalogue, reference: str, position: tuple[float, float] | None
) -> Landmark:
    """Fix a landmark's position, or with None let its photos' tags decide again."""
    directory = LandmarkDirectory(draft)
    return directory.put(replace(directory.find_to_change(reference), position=position))


def describe_landmark(draft: Catalogue, reference: str, fields: Mapping[str, str]) -> Landmark:
    """Set free fields. An empty value deletes its field."""
    directory = LandmarkDirectory(draft)
    return directory.put(described(directory.find_to_change(reference), fields))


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


def _joined(staying: Landmark, joining: Landmark) -> Landmark:
    """`staying` takes what it lacks. Where both have a value, the other becomes a free field."""
    fields, own_id = joining.fields | staying.fields, staying.own_id or joining.own_id
    displaced = {name: value for name, value in joining.fields.items() if value != fields[name]}
    if joining.own_id and joining.own_id != own_id:
        displaced["own id"] = joining.own_id
    fields |= {f"{name} ({joining.name})": value for name, value in displaced.items()}
    position = staying.position or joining.position
    return replace(staying, own_id=own_id, fields=fields, position=position)


def renamed(landmark: Landmark, name: str) -> Landmark:
    name = usable_name(name)
    former = {*landmark.former_names, landmark.name} - {name}
    return replace(landmark, name=name, former_names=tuple(sorted(former)))


def described(landmark: Landmark, fields: Mapping[str, str]) -> Landmark:
    return replace(landmark, fields=merged_fields(landmark.fields, fields))


def merged_fields(known: dict[str, str], changes: Mapping[str, str]) -> dict[str, str]:
    """A landmark's or a part's fields after these changes. An empty value deletes its field."""
    given = {clean_name(name): value for name, value in changes.items()}
    for name, value in given.items():
        if name.casefold() in ("name:", "description:") and value and name not in known:
            raise BadInputError(f"the field '{name}' needs its language, as in {name}fr")
    # Scopes go by a field's name in any case, so `City` must not come to stand beside `city`.
    spellings = {name.casefold(): name for name in known if name not in given}
    merged = known | {
        name if name in known else spellings.get(name.casefold(), name): value
        for name, value in given.items()
    }
    return {name: value for name, value in merged.items() if value}


def usable_name(name: str) -> str:
    name = clean_name(name)
    if name.casefold() == UNKNOWN_FOLDER:
        raise BadInputError(f"'{name}' is for photos of no landmark, and cannot be a name")
    return name
