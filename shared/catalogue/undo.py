"""Taking one ingest back. What people and later ingests did since stays as it is."""

from dataclasses import fields, replace

from pydantic import BaseModel

from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.photo_edits import remove_photos, withdraw_photos
from viewcone.shared.catalogue.records import Correction, Details, Landmark, Photo
from viewcone.shared.names import sort_key
from viewcone.shared.store.tree import LAST


class UndoReport(BaseModel):
    ingest: str
    withdrawn: int  # photos that it added or brought back
    reverted: int  # photos that it changed
    landmarks: list[str]  # those that went with it


def is_undoable(catalogue: Catalogue, job: str) -> bool:
    """Whether something is left of this ingest."""
    landmarks = catalogue.landmarks.under(indexes.landmarks_of_ingest(job))
    has_photos = bool(catalogue.photos.under(indexes.photos_of_ingest(job)))
    return has_photos or any(landmark.is_live for landmark in landmarks)


def latest_undoable(catalogue: Catalogue) -> str | None:
    tree, end = catalogue.tree, indexes.INGESTS + LAST
    while (rank := tree.rank(end)) and (key := tree.key_at(rank - 1)).startswith(indexes.INGESTS):
        if is_undoable(catalogue, job := key.split("/")[1]):
            return job
        end = indexes.INGESTS + job
    return None


def undo_ingest(draft: Catalogue, job: str) -> UndoReport:
    touched = draft.photos.under(indexes.photos_of_ingest(job))
    added = [photo for photo in touched if photo.added_by == job]
    # What had been removed before goes back to that. Any later ingest may add the rest again.
    restored = {photo.id for photo in added if _correction_by(photo, job)}
    remove_photos(draft, restored)
    withdraw_photos(draft, {photo.id for photo in added} - restored)

    changes = [(photo, _correction_by(photo, job)) for photo in touched]
    reverted = [_reverted(draft, photo, change) for photo, change in changes if change]
    draft.photos.update((photo.id, photo) for photo in reverted)

    landmarks = list(draft.landmarks.under(indexes.landmarks_of_ingest(job)))
    for landmark in landmarks:
        draft.landmarks[landmark.id] = _as_before(landmark, job, bool(draft.photos_of(landmark.id)))
    went = (
        each.name for each in landmarks if each.is_live and not draft.landmarks[each.id].is_live
    )
    gone = sorted(went, key=sort_key)
    return UndoReport(ingest=job, withdrawn=len(added), reverted=len(reverted), landmarks=gone)


def _correction_by(photo: Photo, job: str) -> Correction | None:
    return next((change for change in photo.corrections if change.job == job), None)


def _reverted(draft: Catalogue, photo: Photo, change: Correction) -> Photo:
    """Each detail that still is as the ingest left it goes back."""
    earlier = {
        name: getattr(change.before, name)
        for name in (detail.name for detail in fields(Details))
        if getattr(photo.details, name) == getattr(change.after, name)
    }
    details, filed_under = replace(photo.details, **earlier), photo.filed_under
    if details.landmark != photo.landmark:
        home = draft.successor(details.landmark)
        if details.landmark and not home:  # it was removed since, so the photo stays where it is
            details = replace(details, landmark=photo.landmark)
        else:
            details = replace(details, landmark=home.id if home else None)
            filed_under = change.filed_under
    corrections = tuple(other for other in photo.corrections if other is not change)
    return replace(photo, details=details, filed_under=filed_under, corrections=corrections)


def _as_before(landmark: Landmark, job: str, has_photos: bool) -> Landmark:
    for change in reversed(landmark.corrections):
        if change.job == job and change.was_removed and not has_photos:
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
