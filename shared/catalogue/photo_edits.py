"""Changes to reference photos. Each mutates the draft that `edit_catalogue` gives it."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import photo_with_own_id
from viewcone.shared.catalogue.records import Details, Tombstone
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import clean_name


@dataclass(frozen=True)
class Credit:
    """None leaves a detail as it is, and an empty text clears it."""

    author: str | None = None
    licence: str | None = None
    showable: bool | None = None


def move_photos(draft: Catalogue, photo_ids: Collection[str], landmark_id: str | None) -> None:
    """File photos under another landmark, or with None as negatives."""
    _change_details(draft, photo_ids, {"landmark": landmark_id})


def credit_photos(draft: Catalogue, photo_ids: Collection[str], credit: Credit) -> None:
    texts = {"author": credit.author, "licence": credit.licence}
    changes: dict[str, object] = {
        name: clean_name(text) if text.strip() else None
        for name, text in texts.items()
        if text is not None
    }
    if credit.showable is not None:
        changes["showable"] = credit.showable
    _change_details(draft, photo_ids, changes)


def identify_photo(draft: Catalogue, photo_id: str, own_id: str) -> None:
    """An empty text takes its own id away."""
    cleaned = clean_name(own_id) if own_id.strip() else None
    if (owner := photo_with_own_id(draft, cleaned)) and owner.id != photo_id:
        raise BadInputError(f"the id '{cleaned}' already belongs to {owner.source}")
    _change_details(draft, [photo_id], {"own_id": cleaned})


def withdraw_photos(draft: Catalogue, photo_ids: Collection[str]) -> None:
    """Take photos out, as though they had never come."""
    for photo_id in sorted(set(photo_ids)):
        draft.tombstones[photo_id] = Tombstone.of(draft.photos.pop(photo_id))


def remove_photos(draft: Catalogue, photo_ids: Collection[str]) -> None:
    """Take photos out, so that a repeated ingest leaves them out."""
    withdraw_photos(draft, photo_ids)
    draft.removed_photos |= set(photo_ids)


def with_free_id(draft: Catalogue, details: Details) -> Details:
    """For a photo that comes back, and whose own id another may have been given meanwhile."""
    return replace(details, own_id=None) if photo_with_own_id(draft, details.own_id) else details


def _change_details(draft: Catalogue, photo_ids: Collection[str], changes: dict) -> None:
    for photo_id in photo_ids:
        photo = draft.photos[photo_id]
        draft.photos[photo_id] = replace(photo, details=replace(photo.details, **changes))
