"""Changes to reference photos. Each mutates the draft that `edit_catalogue` gives it."""

from collections.abc import Collection
from dataclasses import replace

from shared.catalogue.records import Catalogue


def move_photos(draft: Catalogue, photo_ids: Collection[str], landmark_id: str | None) -> None:
    """File photos under another landmark, or with None as negatives."""
    for photo_id in photo_ids:
        photo = draft.photos[photo_id]
        draft.photos[photo_id] = replace(
            photo, details=replace(photo.details, landmark=landmark_id)
        )


def remove_photos(draft: Catalogue, photo_ids: Collection[str]) -> None:
    for photo_id in set(photo_ids):
        del draft.photos[photo_id]
    draft.removed_photos |= set(photo_ids)
