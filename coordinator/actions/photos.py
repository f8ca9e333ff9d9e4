"""Listing, moving, crediting and removing reference photos."""

from collections.abc import Sequence

from viewcone.shared.catalogue import photo_edits
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory, find_photo
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.photo_edits import Credit
from viewcone.shared.catalogue.records import Photo
from viewcone.shared.catalogue.search import search_photos
from viewcone.shared.names import UNKNOWN_FOLDER
from viewcone.shared.store.store import Store


def photos_of(catalogue: Catalogue, landmark: str | None, search: str = "") -> Sequence[Photo]:
    """One landmark's photos, the negatives for `_unknown`, or with None all photos."""
    among = None if landmark is None else catalogue.photos_of(landmark_id(catalogue, landmark))
    return search_photos(catalogue, search, among)


def move_photos(store: Store, references: Sequence[str], landmark: str) -> list[str]:
    def edit(draft: Catalogue) -> list[str]:
        ids = photo_ids(draft, references)
        photo_edits.move_photos(draft, ids, landmark_id(draft, landmark))
        return ids

    return edit_catalogue(store, edit)


def credit_photos(store: Store, references: Sequence[str], credit: Credit) -> list[str]:
    def edit(draft: Catalogue) -> list[str]:
        ids = photo_ids(draft, references)
        photo_edits.credit_photos(draft, ids, credit)
        return ids

    return edit_catalogue(store, edit)


def remove_photos(store: Store, references: Sequence[str]) -> list[str]:
    def edit(draft: Catalogue) -> list[str]:
        ids = photo_ids(draft, references)
        photo_edits.remove_photos(draft, ids)
        return ids

    return edit_catalogue(store, edit)


def photo_ids(catalogue: Catalogue, references: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(find_photo(catalogue, reference).id for reference in references))


def landmark_id(catalogue: Catalogue, landmark: str) -> str | None:
    """None for `_unknown`."""
    if landmark.casefold() == UNKNOWN_FOLDER:
        return None
    return LandmarkDirectory(catalogue).find(landmark).id
