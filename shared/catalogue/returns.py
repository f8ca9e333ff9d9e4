"""A file that comes back gets what its photo had when a sync took it out, landmark and all."""

from collections.abc import Iterable
from dataclasses import replace

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.offers import Offer
from viewcone.shared.catalogue.records import Landmark, LandmarkCorrection, Photo, Trace


def last_version(draft: Catalogue, photo_id: str) -> str:
    """The photo that a file was last saved as."""
    seen = set()
    while photo_id not in seen:
        seen.add(photo_id)
        photo_id = draft.departed.get(photo_id, Trace()).replaced_by or photo_id
    return photo_id


def last_record(draft: Catalogue, photo_id: str) -> Photo | None:
    """Of a photo whose file went, or of the last version that its file was saved as."""
    own = _record(draft, photo_id)
    return own and (_record(draft, last_version(draft, photo_id)) or own)


def may_go_in(draft: Catalogue, offer: Offer) -> bool:
    is_barred = offer.photo in draft.removed_photos or offer.photo in draft.checks
    return not (is_barred or is_erased(draft, offer))


def is_erased(catalogue: Catalogue, offer: Offer) -> bool:
    """A copy that was in before the erasure stays, as it was listed then and not chosen."""
    if offer.is_blank or offer.photo in catalogue.erased_photos:
        return True
    is_in = any(offer.photo in it for it in (catalogue.photos, catalogue.checks, catalogue.pile))
    return not is_in and offer.picture in catalogue.erased_pictures


def reopen_folders(draft: Catalogue, job: str, returns: Iterable[tuple[Offer, Photo]]) -> None:
    """Before anything is filed, or a new file beside these would start its landmark afresh."""
    for offer, record in returns:
        landmark = draft.landmarks.get(record.landmark or "")
        if landmark and offer.landmark in (landmark.name, *landmark.former_names):
            home_of(draft, job, landmark.id)


def home_of(draft: Catalogue, job: str, landmark_id: str | None) -> Landmark | None:
    """The landmark that answers for this id. One that went with its files comes back."""
    landmark = draft.landmarks.get(landmark_id or "")
    while landmark and landmark.merged_into:
        landmark = draft.landmarks.get(landmark.merged_into)
    if not landmark or not was_emptied(landmark):
        return draft.successor(landmark_id)
    directory = LandmarkDirectory(draft)
    for namesake in directory.called(landmark.name):
        if namesake.name == landmark.name:  # the name was free meanwhile
            return draft.successor(namesake.id)
    change = LandmarkCorrection(job, landmark.own_id, landmark.own_id, revived=True)
    return directory.put(
        replace(
            landmark,
            removed=False,
            undone=False,
            former_names=tuple(it for it in landmark.former_names if not directory.called(it)),
            corrections=(*landmark.corrections, change),
        )
    )


def was_emptied(landmark: Landmark) -> bool:
    return landmark.undone and any(change.emptied for change in landmark.corrections)


def _record(draft: Catalogue, photo_id: str) -> Photo | None:
    trace = draft.departed.get(photo_id, Trace())
    if photo_id in draft.removed_photos or photo_id in draft.erased_photos:
        return None
    if trace.details and trace.source:
        return Photo(photo_id, trace.source, trace.details, "", trace.filed_under)
    change = draft.changes.get(trace.taken_by or "")
    return None if change and not change.is_ingest else trace.photo
