"""Taking one ingest back. What people and later ingests did since stays as it is."""

from dataclasses import fields, replace

from pydantic import BaseModel

from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.landmark_edits import renamed
from viewcone.shared.catalogue.photo_edits import remove_photos, with_free_id, withdraw_photos
from viewcone.shared.catalogue.records import Correction, Details, Landmark, Photo, Trace
from viewcone.shared.errors import ConflictError
from viewcone.shared.names import sort_key
from viewcone.shared.store.tree import LAST


class UndoReport(BaseModel):
    ingest: str
    withdrawn: int  # photos that it added or brought back
    reverted: int  # photos that it changed
    landmarks: list[str]  # those that went with it
    restored: int = 0  # photos that a sync took out


def is_undoable(catalogue: Catalogue, job: str) -> bool:
    """Whether something is left of this ingest."""
    if job in catalogue.changes:
        return False
    landmarks = catalogue.landmarks.under(indexes.landmarks_of_ingest(job))
    photos = catalogue.photos.under(indexes.photos_of_ingest(job))
    departures = catalogue.departed.under(indexes.departures_of_ingest(job))
    return bool(photos or departures) or any(landmark.is_live for landmark in landmarks)


def latest_undoable(catalogue: Catalogue) -> str | None:
    tree, end = catalogue.tree, indexes.INGESTS + LAST
    while (rank := tree.rank(end)) and (key := tree.key_at(rank - 1)).startswith(indexes.INGESTS):
        if is_undoable(catalogue, job := key.split("/")[1]):
            return job
        end = indexes.INGESTS + job
    return None


def undo_ingest(draft: Catalogue, job: str) -> UndoReport:
    draft.undone_ingests.add(job)
    taken_out = list(draft.departed.under(indexes.departures_of_ingest(job)))
    if not all(trace.photo for trace in taken_out):
        raise ConflictError(f"the photos that sync {job} took out have been reclaimed since")
    # Where a newer version was removed or replaced in its turn, the older one stays out.
    taken_out = [it for it in taken_out if not it.replaced_by or it.replaced_by in draft.photos]
    for landmark in list(draft.landmarks.under(indexes.landmarks_of_ingest(job))):
        draft.landmarks[landmark.id] = _before_sync(draft, landmark, job)

    touched = draft.photos.under(indexes.photos_of_ingest(job))
    added = [photo for photo in touched if photo.added_by == job]
    # What had been removed before goes back to that. Any later ingest may add the rest again.
    restored = {photo.id for photo in added if _correction_by(photo, job)}
    remove_photos(draft, restored)
    withdraw_photos(draft, {photo.id for photo in added} - restored)
    for photo in added:
        if photo.has_returned:
            draft.departed[photo.id] = draft.departed[photo.id].awaiting(photo)

    changes = [(photo, _correction_by(photo, job)) for photo in touched]
    reverted = [_reverted(draft, photo, change) for photo, change in changes if change]
    draft.photos.update((photo.id, photo) for photo in reverted)
    returned = [trace for trace in taken_out if bring_back(draft, trace)]

    landmarks = list(draft.landmarks.under(indexes.landmarks_of_ingest(job)))
    for landmark in landmarks:
        draft.landmarks[landmark.id] = _as_before(landmark, job, bool(draft.photos_of(landmark.id)))
    went = (
        each.name for each in landmarks if each.is_live and not draft.landmarks[each.id].is_live
    )
    gone = sorted(went, key=sort_key)
    return UndoReport(
        ingest=job,
        withdrawn=len(added),
        reverted=len(reverted),
        landmarks=gone,
        restored=len(returned),
    )


def let_go(draft: Catalogue, before_job: str) -> None:
    """Give up undoing what syncs before this job took out, so that it can be reclaimed."""
    for trace in list(draft.departed.values()):
        if trace.photo and trace.taken_by and trace.taken_by < before_job:
            draft.departed[trace.photo.id] = trace.awaiting(trace.photo)


def bring_back(draft: Catalogue, trace: Trace) -> bool:
    photo, home = trace.photo, draft.successor(trace.photo.landmark if trace.photo else None)
    if not photo or photo.id in draft.erased_photos or (photo.landmark and not home):
        return False
    del draft.departed[photo.id]
    details = replace(with_free_id(draft, photo.details), landmark=home.id if home else None)
    draft.photos[photo.id] = replace(photo, details=details)
    return True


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
