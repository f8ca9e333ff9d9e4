"""Acting on what an audit found."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, partial

from pydantic import BaseModel

from viewcone.coordinator.actions.audit import PAIR
from viewcone.coordinator.actions.photos import landmark_id
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import find_photo
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.landmark_edits import merge_landmarks
from viewcone.shared.catalogue.photo_edits import move_photos, remove_photos
from viewcone.shared.errors import BadInputError, ConflictError, NotFoundError
from viewcone.shared.store.store import Store


class Action(StrEnum):
    MOVE = "move"
    REMOVE = "remove"
    MERGE = "merge"
    DISMISS = "dismiss"


@dataclass(frozen=True)
class Fix:
    id: str  # a suspect's or a pair's
    action: Action
    to: str | None = None  # the landmark that a photo moves to, or that of a pair which stays


class FixReport(BaseModel):
    moved: int = 0
    removed: int = 0
    merged: int = 0
    dismissed: int = 0
    already_done: int = 0


def apply_fixes(store: Store, fixes: Sequence[Fix]) -> FixReport:
    """All of them, or none. Applying them again changes nothing."""
    return edit_catalogue(store, lambda draft: fix_draft(draft, fixes))


def fix_draft(draft: Catalogue, fixes: Sequence[Fix]) -> FixReport:
    find = cache(partial(landmark_id, draft))
    # Merges come last, so that every landmark is still there to move photos to.
    done = [_fix_photo(draft, find, fix) for fix in fixes if not fix.id.startswith(PAIR)]
    before = draft.fork()
    done += [_fix_pair(draft, fix, before) for fix in fixes if fix.id.startswith(PAIR)]
    return FixReport(**Counter(done))


def _fix_photo(draft: Catalogue, find: Callable[[str], str | None], fix: Fix) -> str:
    if fix.id in draft.tombstones or fix.id in draft.erased_photos:
        return "already_done"
    photo = find_photo(draft, fix.id)
    if fix.action is Action.DISMISS:
        return _dismiss(draft, photo.id)
    if fix.action is Action.REMOVE:
        remove_photos(draft, [photo.id])
        return "removed"
    if fix.action is not Action.MOVE or not fix.to:
        raise BadInputError(f"{photo.source} can be removed, dismissed, or moved to a landmark")
    if (destination := find(fix.to)) == photo.landmark:
        return "already_done"
    move_photos(draft, [photo.id], destination)
    return "moved"


def _fix_pair(draft: Catalogue, fix: Fix, before: Catalogue) -> str:
    """`before` has the landmarks as they were before any of the merges."""
    key = fix.id.removeprefix(PAIR)
    if len(ids := key.split("+")) != 2 or not all(id_ in draft.landmarks for id_ in ids):
        raise NotFoundError(f"'{fix.id}' is not a pair of landmarks")
    if fix.action is Action.DISMISS:
        return _dismiss(draft, key)
    pair = {landmark.id: landmark.name for landmark in map(draft.successor, ids) if landmark}
    if len(pair) < 2:
        return "already_done"
    for gone in (id_ for id_ in ids if not before.landmarks[id_].is_live):
        name = draft.landmarks[gone].name
        raise ConflictError(f"'{name}' was merged into another landmark since: audit again")
    staying = landmark_id(draft, fix.to) if fix.to else None
    if fix.action is not Action.MERGE or staying not in pair:
        names = " and ".join(f"'{name}'" for name in pair.values())
        raise BadInputError(f"{names} can be dismissed, or merged into one of the two")
    merge_landmarks(draft, next(id_ for id_ in pair if id_ != staying), staying)
    return "merged"


def _dismiss(draft: Catalogue, subject: str) -> str:
    if subject in draft.dismissed:
        return "already_done"
    draft.dismissed.add(subject)
    return "dismissed"
