"""How any change reaches the catalogue: whole, or not at all."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from viewcone.shared.catalogue.records import CATALOGUE, Catalogue
from viewcone.shared.context.place import estimate_place
from viewcone.shared.store.mutable_record import Commit
from viewcone.shared.store.store import Store

T = TypeVar("T")


def draft_of(catalogue: Catalogue) -> Catalogue:
    """A copy that an edit may mutate."""
    mappings = {name: dict(value) for name, value in catalogue if isinstance(value, dict)}
    return catalogue.model_copy(update=mappings)


def edit_catalogue(store: Store, edit: Callable[[Catalogue], T], commit: Commit | None = None) -> T:
    """Run `edit` on a draft and store the outcome. It runs again if another writer came first."""

    def revise(before: Catalogue) -> tuple[Catalogue, T]:
        draft = draft_of(before)
        result = edit(draft)
        if draft != before:
            draft.revision += 1
            _update_places(before, draft)
        return draft, result

    return CATALOGUE.change(store, revise, commit)


def _update_places(before: Catalogue, draft: Catalogue) -> None:
    photos_before, photos_now = before.photos_by_landmark(), draft.photos_by_landmark()
    for landmark in list(draft.landmarks.values()):
        photos = photos_now[landmark.id]
        if landmark != before.landmarks.get(landmark.id) or photos != photos_before[landmark.id]:
            place = estimate_place([photo.tags for photo in photos], landmark.position)
            draft.landmarks[landmark.id] = replace(landmark, place=place)
