"""Taking one change back, by its marks. What was done since stays as it is."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace

from pydantic import BaseModel

from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.changes import moved_by
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.landmark_edits import renamed, require_own_id, require_own_name
from viewcone.shared.catalogue.photo_edits import remove_photos, with_free_id, withdraw_photos
from viewcone.shared.catalogue.records import (
    Change,
    Correction,
    Details,
    Landmark,
    Photo,
    Tombstone,
)
from viewcone.shared.catalogue.scoped import LEFT_SCOPE, ScopedCatalogue, members_of
from viewcone.shared.catalogue.tables import names_under
from viewcone.shared.errors import ConflictError, OutOfScopeError
from viewcone.shared.names import sort_key
from viewcone.shared.photos.regions import Region
from viewcone.shared.store.tree import LAST

# What a removal or a merge may do to a landmark, besides its free fields.
_UNDONE = ("removed", "merged_into", "own_id", "position")


class UndoReport(BaseModel):
    ingest: str
    withdrawn: int  # photos that it added or brought back
    reverted: int  # photos that it changed
    landmarks: list[str]  # those that went with it
    restored: int = 0  # photos that it took out


def is_undoable(catalogue: Catalogue, job: str) -> bool:
    """Whether this was an ingest, and something is left of it."""
    if (change := catalogue.changes.get(job)) and not change.is_ingest:
        return False
    landmarks = catalogue.landmarks.under(indexes.landmarks_of_change(job))
    photos = catalogue.photos.under(indexes.photos_of_change(job))
    tombstones = catalogue.tombstones.under(indexes.tombstones_of_change(job))
    return bool(photos or tombstones) or any(landmark.is_live for landmark in landmarks)


def latest_undoable(catalogue: Catalogue) -> str | None:
    tree, end = catalogue.tree, indexes.MARKS + LAST
    while (rank := tree.rank(end)) and (key := tree.key_at(rank - 1)).startswith(indexes.MARKS):
        if is_undoable(catalogue, job := key.split("/")[1]):
            return job
        end = indexes.MARKS + job
    return None


def undo(draft: Catalogue, id_: str) -> UndoReport:
    """Take a change back. An ingest can be undone even after it has left the list of changes."""
    _require_in_scope(draft, id_)
    listed = draft.changes.get(id_)
    if not listed or listed.is_ingest:
        draft.undone_ingests.add(id_)
    if listed:
        _revive_landmarks(draft, listed)
        draft.dismissed -= set(listed.dismissed)
    taken_out = list(draft.tombstones.under(indexes.tombstones_of_change(id_)))
    if not all(tombstone.photo for tombstone in taken_out):
        raise ConflictError(f"the photos that sync {id_} took out have been reclaimed since")
    # Where a newer version was removed or replaced in its turn, the older one stays out.
    taken_out = [it for it in taken_out if not it.replaced_by or it.replaced_by in draft.photos]
    for landmark in list(draft.landmarks.under(indexes.landmarks_of_change(id_))):
        draft.landmarks[landmark.id] = _before_sync(draft, landmark, id_)

    withdrawn = _withdraw(draft, id_)
    touched = list(draft.photos.under(indexes.photos_of_change(id_)))
    reverted = [_reverted(draft, it, change) for it in touched if (change := _mark_of(it, id_))]
    draft.photos.update((photo.id, photo) for photo in reverted)
    peers, merges = _as_seen_by(draft, listed), _standing_merges(draft) if taken_out else {}
    restored = sum(_bring_back(draft, peers, it, listed, merges) for it in taken_out)
    _reopen_decisions(draft, id_)

    landmarks = list(draft.landmarks.under(indexes.landmarks_of_change(id_)))
    for landmark in landmarks:
        draft.landmarks[landmark.id] = _as_before(landmark, id_, bool(draft.photos_of(landmark.id)))
    went = (it.name for it in landmarks if it.is_live and not draft.landmarks[it.id].is_live)
    if listed:
        # A move that was overtaken leaves its photo where it is.
        stayed = sum(it.details == draft.photos[it.id].details for it in touched)
        reached = withdrawn + restored + len(reverted) - (0 if listed.is_ingest else stayed)
        draft.changes[id_] = replace(listed, undone=True, left_out=max(listed.photos - reached, 0))
    return UndoReport(
        ingest=id_,
        withdrawn=withdrawn,
        reverted=len(reverted),
        landmarks=sorted(went, key=sort_key),
        restored=restored,
    )


def release_taken_out(draft: Catalogue, before_job: str) -> None:
    """Give up undoing what syncs before this job took out, so that it can be reclaimed."""
    for tombstone in list(draft.tombstones.values()):
        if tombstone.photo and tombstone.taken_by and tombstone.taken_by < before_job:
            draft.tombstones[tombstone.photo.id] = tombstone.awaiting_return(tombstone.photo)


def _require_in_scope(draft: Catalogue, id_: str) -> None:
    """An undo that reached only a part would close the change on the rest."""

    def marks(catalogue: Catalogue) -> list[int]:
        return [
            len(catalogue.photos.under(indexes.photos_of_change(id_))),
            len(catalogue.tombstones.under(indexes.tombstones_of_change(id_))),
            len(catalogue.landmarks.under(indexes.landmarks_of_change(id_))),
        ]

    if draft.scope and marks(draft) != marks(draft.whole):
        raise OutOfScopeError(LEFT_SCOPE)


def _as_seen_by(draft: Catalogue, change: Change | None) -> Catalogue:
    """Names and own ids need only be unique within the scope that the change was made in."""
    if draft.scope or not change or not change.scope:
        return draft
    return ScopedCatalogue(draft, change.scope, members_of(draft.tree, change.scope))


def _revive_landmarks(draft: Catalogue, change: Change) -> None:
    for before, after in change.landmarks:
        draft.landmarks[before.id] = _landmark_reverted(draft.landmarks[before.id], before, after)
    directory = LandmarkDirectory(_as_seen_by(draft, change))
    for before, after in change.landmarks:
        if after.merged_into and (joined := draft.landmarks[after.merged_into]).removed:
            raise _removed_since(joined)
        if not after.is_live:
            require_own_name(directory, draft.landmarks[before.id], change.namesakes)
            require_own_id(directory, draft.landmarks[before.id], change.namesakes)


def _landmark_reverted(now: Landmark, before: Landmark, after: Landmark) -> Landmark:
    kept = {name: text for name, text in now.fields.items() if text != after.fields.get(name)}
    fields = {name: text for name, text in before.fields.items() if name in now.fields} | kept
    earlier = {it: getattr(before, it) for it in _UNDONE if getattr(now, it) == getattr(after, it)}
    return replace(now, fields=fields, **earlier)


def _withdraw(draft: Catalogue, id_: str) -> int:
    """Take out the photos that this change added, and count them."""
    added = [it for it in draft.photos.under(indexes.photos_of_change(id_)) if it.added_by == id_]
    # What had been removed before goes back to that. Any later ingest may add the rest again.
    restored = {photo.id for photo in added if _mark_of(photo, id_)}
    remove_photos(draft, restored)
    withdraw_photos(draft, {photo.id for photo in added} - restored)
    for photo in added:
        removal = (mark := _mark_of(photo, id_)) and mark.removal
        if removal and _still_stands(draft, removal.taken_by):
            draft.tombstones[photo.id] = removal
        elif photo.has_returned:
            draft.tombstones[photo.id] = draft.tombstones[photo.id].awaiting_return(photo)
    checks = list(draft.checks.under(indexes.checks_of_change(id_)))
    for photo in checks:
        draft.tombstones[photo.id] = Tombstone.of(draft.checks.pop(photo.id))
    return len(added) + len(checks)


def _still_stands(draft: Catalogue, id_: str | None) -> bool:
    return bool((change := draft.whole.changes.get(id_ or "")) and not change.undone)


def _bring_back(
    draft: Catalogue,
    peers: Catalogue,
    tombstone: Tombstone,
    change: Change | None,
    merges: Mapping[str, str],
) -> bool:
    if not (photo := tombstone.photo) or photo.id in draft.erased_photos:
        return False
    if change and change.of_checks:
        del draft.tombstones[photo.id]
        draft.checks[photo.id] = photo
        return True
    photo = _with_missed_merges(draft, photo, merges)
    if not (home := draft.successor(photo.landmark)) and photo.landmark:
        if not change or change.is_ingest:
            return False
        if not (gone := draft.landmarks[photo.landmark]).undone:
            raise _removed_since(gone)
        # It went only because it was empty, so no change in the list could bring it back.
        home = draft.landmarks[gone.id] = replace(gone, removed=False, undone=False)
        require_own_name(LandmarkDirectory(peers), home)
    del draft.tombstones[photo.id]
    draft.removed_photos.discard(photo.id)
    details = replace(with_free_id(peers, photo.details), landmark=home.id if home else None)
    # While it was out, a move of it may have been undone or forgotten.
    corrections = tuple(
        it for it in photo.corrections if not it.by_hand or _still_stands(draft, it.job)
    )
    draft.photos[photo.id] = replace(photo, details=details, corrections=corrections)
    return True


def _standing_merges(draft: Catalogue) -> dict[str, str]:
    """For each merged landmark, the id of its merge, while that can be undone."""
    changes = (change for change in draft.whole.changes.values() if not change.undone)
    return {after.id: it.id for it in changes for _, after in it.landmarks if after.merged_into}


def _with_missed_merges(draft: Catalogue, photo: Photo, merges: Mapping[str, str]) -> Photo:
    """The photo as it would be had it been in while merges were made and undone."""
    while photo.landmark and (survivor := draft.whole.landmarks[photo.landmark].merged_into):
        if merge := merges.get(photo.landmark):  # its undo finds the photo by this mark
            photo = moved_by(merge, photo, photo.landmark, survivor)
        photo = replace(photo, details=replace(photo.details, landmark=survivor))
    for mark in reversed(photo.corrections):
        change = draft.whole.changes.get(mark.job)
        if change and change.undone and any(after.merged_into for _, after in change.landmarks):
            photo = _reverted(draft, photo, mark)
    return photo


def _reopen_decisions(draft: Catalogue, id_: str) -> None:
    """Put the photos that this change decided on back in the inbox or the pile."""
    for photo in list(names_under(draft.tree, indexes.reviews_of_change(id_))):
        del draft.reviewed[photo]
    for photo in list(names_under(draft.tree, indexes.piled_of_change(id_))):
        draft.pile[photo] = replace(draft.pile[photo], decided_by=None)


def _removed_since(landmark: Landmark) -> ConflictError:
    return ConflictError(f"the landmark '{landmark.name}' was removed since: undo that first")


def _before_sync(draft: Catalogue, landmark: Landmark, job: str) -> Landmark:
    def is_free(name: str) -> bool:
        namesakes = LandmarkDirectory(draft).called(name)
        return not any(it.is_live and it.name == name and it.id != landmark.id for it in namesakes)

    for change in (it for it in landmark.corrections if it.job == job):
        if change.emptied and is_free(landmark.name):
            landmark = replace(landmark, removed=False, undone=False)
        if change.name_before and landmark.name == change.folder and is_free(change.name_before):
            landmark = renamed(landmark, change.name_before)
        former_names = tuple(name for name in landmark.former_names if name != change.folder)
        landmark = replace(landmark, former_names=former_names)
    return landmark


def _mark_of(photo: Photo, job: str) -> Correction | None:
    return next((change for change in photo.corrections if change.job == job), None)


def _reverted(draft: Catalogue, photo: Photo, change: Correction) -> Photo:
    """Each detail that still is as the change left it goes back."""
    successor = draft.successor(change.after.landmark)
    left = replace(change.after, landmark=successor.id) if successor else change.after
    earlier = {
        name: getattr(change.before, name)
        for name in (detail.name for detail in fields(Details))
        if getattr(photo.details, name) == getattr(left, name)
    }
    earlier["regions"] = _regions_without(photo.details.regions, change)
    details, filed_under = replace(photo.details, **earlier), photo.filed_under
    later = photo.corrections[photo.corrections.index(change) + 1 :]
    if change.source and not any(other.source for other in later):
        photo, filed_under = replace(photo, source=change.source), change.filed_under
    if details.landmark != photo.landmark:
        home = draft.successor(details.landmark)
        if details.landmark and not home:  # it was removed since, so the photo stays where it is
            details = replace(details, landmark=photo.landmark)
        else:
            details = replace(details, landmark=home.id if home else None)
            filed_under = change.filed_under
    corrections = tuple(other for other in photo.corrections if other is not change)
    return replace(photo, details=details, filed_under=filed_under, corrections=corrections)


def _regions_without(now: Sequence[Region], change: Correction) -> tuple[Region, ...]:
    """Each region goes back by itself, unless it was changed or drawn anew since."""
    before, after = change.before.regions if change.before else (), change.after.regions
    kept = [it for it in now if it not in after or it in before]
    taken = {mark for it in kept for mark in (it.id, it.name) if mark}
    gone = {it.id for it in after} - {it.id for it in now}
    back = (it for it in before if it not in after and it.id not in gone)
    return (*kept, *(it for it in back if taken.isdisjoint((it.id, it.name))))


def _as_before(landmark: Landmark, job: str, has_photos: bool) -> Landmark:
    for change in reversed(landmark.corrections):
        if change.job == job and change.revived and landmark.is_live and not has_photos:
            landmark = replace(landmark, removed=True, undone=True)
        elif change.job == job and change.was_removed and not has_photos:
            landmark = replace(landmark, removed=True)
        elif change.job == job and landmark.own_id == change.own_id_after:
            landmark = replace(landmark, own_id=change.own_id_before)
    corrections = tuple(change for change in landmark.corrections if change.job != job)
    landmark = replace(landmark, corrections=corrections)
    if landmark.added_by != job:
        return landmark
    if has_photos or not landmark.is_live:
        return replace(landmark, added_by=None)
    return replace(landmark, removed=True, undone=True)
