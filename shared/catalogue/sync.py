"""What a sync does to the catalogue, before and after its files are admitted.

A photo goes only when its file is known to be gone, and a file that returns gets back all it had.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pydantic import BaseModel

from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory, photos_called
from viewcone.shared.catalogue.incoming import FileMetadata, IncomingPhoto
from viewcone.shared.catalogue.landmark_edits import renamed
from viewcone.shared.catalogue.records import (
    Correction,
    Landmark,
    LandmarkCorrection,
    Photo,
    Tombstone,
)
from viewcone.shared.catalogue.returns import (
    home_of,
    last_record,
    last_version,
    may_go_in,
    reopen_folders,
    was_emptied,
)
from viewcone.shared.catalogue.versions import is_same_picture, new_versions
from viewcone.shared.names import sort_key
from viewcone.shared.photos.layout import folder_names


@dataclass(frozen=True)
class Sync:
    """What a look at the folders found, besides the incoming photos."""

    # The photos whose files are gone or hold something else, each with the path that it had.
    vacated: dict[str, str]
    labels: list[str]  # the names of the landmarks' folders
    forgotten: list[str]  # the keys of files that are no longer as recorded
    objection: str | None = None  # why it should go ahead only if it is forced
    # Those of the vacated that moved with their folder and were not read, with their new paths.
    carried: dict[str, str] = field(default_factory=dict)
    unread: int = 0  # photos whose files are there, but were passed over


class Synced(BaseModel):
    removed: int = 0
    moved: int = 0
    replaced: int = 0  # by a newer version of their file
    unread: int = 0  # they stay, as their files are there, though these were passed over
    renamed: dict[str, str] = {}  # each landmark's old name, with its new one
    removed_landmarks: list[str] = []


def follow_folders(
    draft: Catalogue,
    job: str,
    sync: Sync,
    incoming_photos: Sequence[IncomingPhoto],
    metadata_by_photo: Mapping[str, FileMetadata],
) -> dict[str, Photo]:
    """Take out what is gone, and follow renamed folders.

    Returns, by id, the record that each incoming photo inherits from its file's past, if any.
    """
    vacated = {
        id_: photo
        for id_, source in sync.vacated.items()
        if (photo := draft.photos.get(id_)) and photo.source == source
    }
    earlier = {
        incoming.photo: photo
        for incoming in incoming_photos
        if (photo := draft.photos.get(incoming.photo))
        and (photo.id in vacated or photo.source == incoming.source)
    }
    # A file that cannot be read may be half saved, so the version before it stays.
    unread = {
        it.source
        for it in incoming_photos
        if it.photo in metadata_by_photo and metadata_by_photo[it.photo].error
    }
    gone = {
        id_: it for id_, it in vacated.items() if id_ not in earlier and it.source not in unread
    }
    for id_ in [id_ for id_ in gone if id_ in sync.carried]:
        _carry(draft, job, gone.pop(id_), sync.carried[id_])
    new = [
        it
        for it in incoming_photos
        if it.photo in metadata_by_photo and it.photo not in draft.photos
    ]
    new = [
        incoming for incoming in new if incoming.source not in unread and may_go_in(draft, incoming)
    ]
    _keep_removed_out(draft, new, metadata_by_photo)
    new = [incoming for incoming in new if may_go_in(draft, incoming)]
    tombstones = {id_: Tombstone.of(photo) for id_, photo in gone.items()}
    successors = {
        id_: it.photo for id_, it in new_versions(tombstones, new, metadata_by_photo).items()
    }
    paired = set(successors.values())
    unpaired = [it for it in new if it.photo not in paired]
    overtaken = _overtaken(draft, sync, incoming_photos, unpaired, gone)
    later = new_versions(
        {id_: Tombstone.of(it) for id_, it in overtaken.items()}, unpaired, metadata_by_photo
    )
    for id_, incoming in later.items():
        gone[id_], successors[id_] = overtaken[id_], incoming.photo
    earlier |= {successor: gone[id_] for id_, successor in successors.items()}
    returning, away = _returning(
        draft, [it for it in new if it.photo not in earlier], metadata_by_photo
    )
    for id_, photo in gone.items():
        del draft.photos[id_]
        draft.tombstones[id_] = replace(
            Tombstone.of(photo), taken_by=job, photo=photo, replaced_by=successors.get(id_)
        )
    reopen_folders(draft, job, ((it, returning[it.photo]) for it in new if it.photo in returning))
    earlier |= returning
    _follow_renames(draft, job, sync, [*vacated.values(), *away], incoming_photos, earlier)
    _free_old_names(draft, {incoming.landmark for incoming in incoming_photos if incoming.landmark})
    for key in sync.forgotten:
        draft.files.pop(key, None)
    return earlier


def finish_sync(draft: Catalogue, job: str) -> Synced:
    """Drop the landmarks that were only their folders, and tell all that this job has done."""
    tombstones = list(draft.tombstones.under(indexes.tombstones_of_change(job)))
    changes = [
        change
        for photo in draft.photos.under(indexes.photos_of_change(job))
        for change in photo.corrections
        if change.job == job and change.source
    ]
    left = {it.photo.landmark for it in tombstones if it.photo}
    left |= {change.before.landmark for change in changes if change.before}
    for landmark in map(draft.landmarks.__getitem__, sorted(filter(None, left))):
        if landmark.is_live and not (draft.photos_of(landmark.id) or _is_curated(draft, landmark)):
            _correct(draft, job, replace(landmark, removed=True, undone=True), emptied=True)
    replaced = sum(bool(tombstone.replaced_by) for tombstone in tombstones)
    report = Synced(removed=len(tombstones) - replaced, moved=len(changes), replaced=replaced)
    for landmark in draft.landmarks.under(indexes.landmarks_of_change(job)):
        for change in (it for it in landmark.corrections if it.job == job):
            if change.emptied:
                report.removed_landmarks.append(landmark.name)
            elif change.name_before:
                report.renamed[change.name_before] = landmark.name
    report.removed_landmarks.sort(key=sort_key)
    return report


def _overtaken(
    draft: Catalogue,
    sync: Sync,
    incoming_photos: Sequence[IncomingPhoto],
    new: Sequence[IncomingPhoto],
    gone: Mapping[str, Photo],
) -> dict[str, Photo]:
    """What another sync has made of these files since this one looked at them."""
    ids = {it.id for incoming in new for it in photos_called(draft, incoming.source)}
    ids |= {last_version(draft, id_) for id_ in sync.vacated}
    ids -= {*gone, *(incoming.photo for incoming in incoming_photos)}
    return {id_: photo for id_ in sorted(ids) if (photo := draft.photos.get(id_))}


def _carry(draft: Catalogue, job: str, photo: Photo, source: str) -> None:
    change = Correction(job, photo.details, photo.details, photo.filed_under, photo.source)
    draft.photos[photo.id] = replace(photo, source=source, corrections=(*photo.corrections, change))


def _keep_removed_out(
    draft: Catalogue, new: Sequence[IncomingPhoto], metadata_by_photo: Mapping[str, FileMetadata]
) -> None:
    """Saving its file again does not bring back a photo that a person removed."""
    for incoming in new:
        before = draft.files.get(incoming.file_key or "")
        for removed in filter(draft.removed_photos.__contains__, before.photos if before else ()):
            tombstone = draft.tombstones.get(removed, Tombstone())
            if is_same_picture(tombstone.fingerprint, metadata_by_photo[incoming.photo]):
                _remove_version(draft, removed, incoming)


def _remove_version(draft: Catalogue, removed: str, incoming: IncomingPhoto) -> None:
    tombstone = draft.tombstones[removed]
    draft.removed_photos.add(incoming.photo)
    draft.tombstones[incoming.photo] = replace(
        tombstone, source=incoming.source, picture=incoming.picture, taken_by=None, photo=None
    )
    draft.tombstones[removed] = replace(tombstone, replaced_by=incoming.photo)


def _returning(
    draft: Catalogue, new: Sequence[IncomingPhoto], metadata_by_photo: Mapping[str, FileMetadata]
) -> tuple[dict[str, Photo], list[Photo]]:
    """The records of the files that are back, changed or not, and all that went with them."""
    if not new:
        return {}, []
    returning = {it.photo: record for it in new if (record := last_record(draft, it.photo))}
    tombstones = {
        id_: tombstone
        for id_, tombstone in draft.tombstones.starting("")
        if tombstone.replaced_by not in draft.photos
    }
    records = {id_: it for id_ in tombstones if (it := last_record(draft, id_)) and it.id == id_}
    taken = {record.id for record in returning.values()}
    absent = {
        id_: tombstone
        for id_, tombstone in tombstones.items()
        if (id_ in records and id_ not in taken)
        or (id_ in draft.removed_photos and tombstone.replaced_by not in draft.removed_photos)
    }
    unpaired = [incoming for incoming in new if incoming.photo not in returning]
    for id_, incoming in new_versions(absent, unpaired, metadata_by_photo, strictly=True).items():
        if id_ in records:
            returning[incoming.photo] = records[id_]
            # No undo is to bring this version back.
            tombstone = absent[id_].awaiting_return(records[id_])
            draft.tombstones[id_] = replace(tombstone, taken_by=None, replaced_by=incoming.photo)
        else:
            _remove_version(draft, id_, incoming)
    homes = {record.filed_under for record in returning.values()}
    return returning, [record for record in records.values() if record.filed_under in homes]


def _follow_renames(
    draft: Catalogue,
    job: str,
    sync: Sync,
    vacated: Sequence[Photo],
    incoming_photos: Sequence[IncomingPhoto],
    earlier: Mapping[str, Photo],
) -> None:
    """A folder was renamed if it is gone, and half of its photos or more are in one new folder."""
    directory = LandmarkDirectory(draft)
    sizes = Counter(photo.filed_under for photo in vacated)
    ways = Counter(
        (photo.filed_under, incoming.landmark)
        for incoming in incoming_photos
        if (photo := earlier.get(incoming.photo)) and photo.filed_under and incoming.landmark
    )
    sources = {photo.filed_under: photo.source for photo in vacated}
    present = set(sync.labels)
    for (landmark_id, name), photos in ways.most_common():
        landmark = draft.landmarks[landmark_id]
        names = {landmark.name, *landmark.former_names, landmark.own_id}
        is_taken = any(it.id != landmark_id and it.name == name for it in directory.called(name))
        if is_taken or (names - {name}) & present or not 0 < sizes[landmark_id] <= 2 * photos:
            continue
        if was_emptied(landmark):
            home_of(draft, job, landmark_id)
            if (landmark := draft.landmarks[landmark_id]).undone:
                continue
        folders = folder_names(sources[landmark_id])
        is_its_own = landmark.is_live and len(draft.photos_of(landmark_id)) < 2 * sizes[landmark_id]
        if is_its_own and landmark.name in folders and name != landmark.name:
            after = renamed(landmark, name)
            _correct(draft, job, after, name_before=landmark.name, folder=name)
        elif name not in names:  # a person named or merged it, or much of it is from elsewhere
            after = replace(landmark, former_names=tuple(sorted({*landmark.former_names, name})))
            _correct(draft, job, after, folder=name)


def _free_old_names(draft: Catalogue, labels: set[str]) -> None:
    """A new folder by a name that a renamed one once had is another landmark."""
    for name in sorted(labels):
        for landmark in LandmarkDirectory(draft).called(name):
            if any(change.name_before == name for change in landmark.corrections):
                former_names = tuple(it for it in landmark.former_names if it != name)
                draft.landmarks[landmark.id] = replace(landmark, former_names=former_names)


def _is_curated(draft: Catalogue, landmark: Landmark) -> bool:
    from_folders = {change.name_before or change.folder for change in landmark.corrections}
    was_named = not from_folders.issuperset(landmark.former_names)
    was_joined = len(list(draft.lineage(landmark.id))) > 1
    is_described = landmark.own_id or landmark.position or landmark.fields
    return bool(was_named or was_joined or is_described or not landmark.added_by)


def _correct(
    draft: Catalogue,
    job: str,
    after: Landmark,
    name_before: str | None = None,
    folder: str | None = None,
    emptied: bool = False,
) -> None:
    change = LandmarkCorrection(
        job, after.own_id, after.own_id, False, name_before, folder, emptied
    )
    draft.landmarks[after.id] = replace(after, corrections=(*after.corrections, change))
