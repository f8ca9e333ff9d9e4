"""Changes to the regions of reference photos. Each mutates a draft."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from viewcone.shared import hashes
from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.landmark_edits import merged_fields
from viewcone.shared.catalogue.records import Photo
from viewcone.shared.errors import BadInputError, ConflictError, NotFoundError
from viewcone.shared.names import clean_name, printable
from viewcone.shared.photos.regions import Kind, Polygon, Region

MOST_REGIONS = 100  # of one photo


def add_region(
    draft: Catalogue,
    photo: Photo,
    kind: Kind,
    outline: Polygon,
    name: str = "",
    fields: Mapping[str, str] = {},
) -> Region:
    """A part that the photo already has is drawn anew. Repeating this changes nothing."""
    if kind == "part" and not photo.landmark:
        raise BadInputError("a photo of no landmark has no parts")
    if kind != "part" and (name or fields):
        raise BadInputError("only a part has a name and fields")
    name = clean_name(name) if kind == "part" else ""
    same = next((it for it in _parts(draft, photo) if it.name.casefold() == name.casefold()), None)
    if not (outline or same):
        raise BadInputError("a region needs at least three corners")
    name, id_ = (same.name if same else name), hashes.digest(photo.id, kind, outline, name)[:12]
    region = Region(id_, kind, outline, name, same.fields if same else {})
    kept = [it for it in photo.details.regions if it.id != id_ and not (name and it.name == name)]
    if len(kept) >= MOST_REGIONS:
        raise BadInputError(f"a photo can have at most {MOST_REGIONS} regions")
    if region not in photo.details.regions:
        _put(draft, photo, [*kept, region])
    return describe_part(draft, draft.photos[photo.id], id_, None, fields) if fields else region


def describe_part(
    draft: Catalogue, photo: Photo, region_id: str, name: str | None, fields: Mapping[str, str]
) -> Region:
    """Rename or describe a part in all its landmark's photos. An empty value deletes its field."""
    if (region := find_region(photo, region_id)).kind != "part":
        raise BadInputError("only a part has a name and fields")
    name = region.name if name is None else clean_name(name)
    others = {it.name.casefold() for it in _parts(draft, photo) if it.name != region.name}
    if name.casefold() in others:
        raise ConflictError(f"the landmark already has a part '{name}'")
    merged = merged_fields(region.fields, fields)
    _change_part(draft, photo, region.name, lambda it: [replace(it, name=name, fields=merged)])
    return replace(region, name=name, fields=merged)


def remove_region(draft: Catalogue, photo: Photo, region_id: str) -> Region:
    """Removing a part's last outline also removes the notes that other photos do not show it."""
    region = find_region(photo, region_id)
    _put(draft, photo, [it for it in photo.details.regions if it != region])
    if region.name and not any(it.outline for it in _parts(draft, photo) if it.name == region.name):
        _change_part(draft, photo, region.name, lambda it: [])
    return region


def find_region(photo: Photo, region_id: str) -> Region:
    if not (found := [it for it in photo.details.regions if it.id == region_id]):
        raise NotFoundError(f"the photo has no region '{printable(region_id[:40])}'")
    return found[0]


def _parts(draft: Catalogue, photo: Photo) -> list[Region]:
    return [region for _, region in draft.parts_of(photo.landmark)]


def _change_part(
    draft: Catalogue, photo: Photo, name: str, change: Callable[[Region], list[Region]]
) -> None:
    for other in list(draft.photos.under(indexes.with_parts(photo.landmark))):
        regions = (change(it) if it.name == name else [it] for it in other.details.regions)
        _put(draft, other, [it for each in regions for it in each])


def _put(draft: Catalogue, photo: Photo, regions: Sequence[Region]) -> None:
    draft.photos[photo.id] = replace(photo, details=replace(photo.details, regions=tuple(regions)))
