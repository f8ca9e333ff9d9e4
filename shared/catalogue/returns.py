"""A file that comes back gets what its photo had when a sync took it out, landmark and all."""

from collections.abc import Iterable
from dataclasses import replace

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.incoming import IncomingPhoto
from viewcone.shared.catalogue.records import Landmark, LandmarkCorrection, Photo, Tombstone


def last_version(draft: Catalogue, photo_id: str) -> str:
    """The photo that a file was last saved as."""
    seen = set()
    while photo_id not in seen:
        seen.add(photo_id)
        photo_id = draft.tombstones.get(photo_id, Tombstone()).replaced_by or photo_id
    return photo_id


def last_record(draft: Catalogue, photo_id: str) -> Photo | None:
    """The record that a returning photo inherits: its file's last version's, or else its own."""
    own = _record(draft, photo_id)
    return own and (_record(draft, last_version(draft, photo_id)) or own)


def may_go_in(draft: Catalogue, incoming: IncomingPhoto) -> bool:
    is_barred = incoming.photo in draft.removed_photos or incoming.photo in draft.checks
    return not (is_barred or is_erased(draft, incoming))


def is_erased(catalogue: Catalogue, incoming: IncomingPhoto) -> bool:
    """By its id or its pixels. A copy that was already in stays: the erasure left it on purpose."""
    if incoming.is_blank or incoming.photo in catalogue.erased_photos:
        return True
    is_in = any(incoming.photo in it for it in (catalogue.photos, catalogue.checks, catalogue.pile))
    return not is_in and incoming.picture in catalogue.erased_pictures


def reopen_folders(
    draft: Catalogue, job: str, returns: Iterable[tuple[IncomingPhoto, Photo]]
) -> None:
    """Revive returning files' landmarks first, or a new file beside them would add a namesake."""
    for incoming, record in returns:
        landmark = draft.landmarks.get(record.landmark or "")
        if landmark and incoming.landmark in (landmark.name, *landmark.former_names):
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
    tombstone = draft.tombstones.get(photo_id, Tombstone())
    if photo_id in draft.removed_photos or photo_id in draft.erased_photos:
        return None
    if tombstone.details and tombstone.source:
        return Photo(photo_id, tombstone.source, tombstone.details, "", tombstone.filed_under)
    change = draft.changes.get(tombstone.taken_by or "")
    return None if change and not change.is_ingest else tombstone.photo
