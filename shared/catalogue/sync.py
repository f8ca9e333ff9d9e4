"""What a sync does to the catalogue, before and after its files are admitted."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from pydantic import BaseModel

from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.landmark_edits import renamed
from viewcone.shared.catalogue.offers import Offer, Reading
from viewcone.shared.catalogue.records import Landmark, LandmarkCorrection, Photo, Trace
from viewcone.shared.names import clean_name

_MOST_NAMESAKES = 20  # of files that are gone, compared with one that is new


@dataclass(frozen=True)
class Sync:
    """What a look at the folders found, beside the files that are offered."""

    # The photos whose files are gone or hold something else, each with the path that it had.
    vacated: dict[str, str]
    labels: list[str]  # the names of the landmarks' folders
    forgotten: list[str]  # the keys of files that are no longer as recorded
    objection: str | None = None  # why it should go ahead only if it is forced


class Synced(BaseModel):
    removed: int = 0
    moved: int = 0
    replaced: int = 0  # by a newer version of their file
    renamed: dict[str, str] = {}  # each landmark's old name, with its new one
    removed_landmarks: list[str] = []


def follow_folders(
    draft: Catalogue, job: str, sync: Sync, offers: Sequence[Offer], readings: Mapping[str, Reading]
) -> dict[str, Photo]:
    """Take out what is gone, and follow renamed folders.

    Returns, for each offered photo that carries on a record of the folders, that record.
    """
    vacated = {
        id_: photo
        for id_, source in sync.vacated.items()
        if (photo := draft.photos.get(id_)) and photo.source == source
    }
    earlier = {
        offer.photo: photo
        for offer in offers
        if (photo := draft.photos.get(offer.photo))
        and (photo.id in vacated or photo.source == offer.source)
    }
    # A file that cannot be read may be half saved, so the version before it stays.
    unread = {it.source for it in offers if it.photo in readings and readings[it.photo].error}
    gone = [it for it in vacated.values() if it.id not in earlier and it.source not in unread]
    new = [it for it in offers if it.photo in readings and it.photo not in draft.photos]
    new = [offer for offer in new if offer.source not in unread and _may_go_in(draft, offer)]
    _keep_removed_out(draft, new, readings)
    successors = dict(_new_versions(gone, [it for it in new if _may_go_in(draft, it)], readings))
    for photo in gone:
        del draft.photos[photo.id]
        successor = successors.get(photo.id)
        draft.departed[photo.id] = replace(
            Trace.of(photo), taken_by=job, photo=photo, replaced_by=successor
        )
        earlier |= {successor: photo} if successor else {}
    _follow_renames(draft, job, sync, list(vacated.values()), offers, earlier)
    _free_old_names(draft, {offer.landmark for offer in offers if offer.landmark})
    for key in sync.forgotten:
        draft.files.pop(key, None)
    return {it.photo: photo for it in new if (photo := _returning(draft, it.photo))} | earlier


def finish_sync(draft: Catalogue, job: str) -> Synced:
    """Drop the landmarks that were only their folders, and tell all that this job has done."""
    traces = list(draft.departed.under(indexes.departures_of_ingest(job)))
    changes = [
        change
        for photo in draft.photos.under(indexes.photos_of_ingest(job))
        for change in photo.corrections
        if change.job == job and change.source
    ]
    left = {it.photo.landmark for it in traces if it.photo}
    left |= {change.before.landmark for change in changes if change.before}
    for landmark in map(draft.landmarks.__getitem__, sorted(filter(None, left))):
        if landmark.is_live and not (draft.photos_of(landmark.id) or _is_curated(landmark)):
            _correct(draft, job, replace(landmark, removed=True, undone=True), emptied=True)
    replaced = sum(bool(trace.replaced_by) for trace in traces)
    report = Synced(removed=len(traces) - replaced, moved=len(changes), replaced=replaced)
    for landmark in draft.landmarks.under(indexes.landmarks_of_ingest(job)):
        for change in (it for it in landmark.corrections if it.job == job):
            if change.emptied:
                report.removed_landmarks.append(landmark.name)
            elif change.name_before:
                report.renamed[change.name_before] = landmark.name
    return report


def _may_go_in(draft: Catalogue, offer: Offer) -> bool:
    barred = draft.removed_photos, draft.erased_photos, draft.checks
    return not any(offer.photo in each for each in barred)


def _keep_removed_out(
    draft: Catalogue, new: Sequence[Offer], readings: Mapping[str, Reading]
) -> None:
    """Saving its file again does not bring back a photo that a person removed."""
    for offer in new:
        before = draft.files.get(offer.file_key or "")
        for removed in filter(draft.removed_photos.__contains__, before.photos if before else ()):
            trace = draft.departed.get(removed, Trace())
            if _is_same_picture(trace.fingerprint, readings[offer.photo]):
                draft.removed_photos.add(offer.photo)
                draft.departed[offer.photo] = replace(
                    trace, source=offer.source, taken_by=None, photo=None
                )
                draft.departed[removed] = replace(trace, replaced_by=offer.photo)


def _new_versions(
    gone: Sequence[Photo], new: Sequence[Offer], readings: Mapping[str, Reading]
) -> Iterator[tuple[str, str]]:
    """Pairs of ids: the same picture, in a file of the same path, name or fingerprint."""
    alike: dict[str | None, list[Photo]] = defaultdict(list)
    for photo in gone:
        for mark in _marks(photo.source, photo.fingerprint):
            alike[mark].append(photo)
    paired: set[str] = set()
    for kind in range(3):
        for offer in new:
            reading = readings[offer.photo]
            for photo in alike[_marks(offer.source, reading.fingerprint)[kind]][:_MOST_NAMESAKES]:
                is_free = paired.isdisjoint([photo.id, offer.photo])
                if is_free and _is_same_picture(photo.fingerprint, reading):
                    paired |= {photo.id, offer.photo}
                    yield photo.id, offer.photo


def _marks(source: str, fingerprint: str | None) -> tuple[str, str, str | None]:
    return source, PurePosixPath(source).stem, fingerprint


def _is_same_picture(fingerprint: str | None, reading: Reading) -> bool:
    from viewcone.shared.features.copies import SAME_SCENE, differences  # it loads OpenCV

    if not (fingerprint and reading.fingerprint):
        return False
    return bool(next(differences([fingerprint], [reading.fingerprint]))[0] <= SAME_SCENE)


def _returning(draft: Catalogue, photo_id: str) -> Photo | None:
    """The record of a photo that an earlier sync took out."""
    photo = draft.departed.get(photo_id, Trace()).photo
    return photo if photo and (not photo.landmark or draft.successor(photo.landmark)) else None


def _follow_renames(
    draft: Catalogue,
    job: str,
    sync: Sync,
    vacated: Sequence[Photo],
    offers: Sequence[Offer],
    earlier: Mapping[str, Photo],
) -> None:
    """A folder was renamed if it is gone, and half of its photos or more are in one new folder."""
    directory = LandmarkDirectory(draft)
    sizes = Counter(photo.filed_under for photo in vacated)
    ways = Counter(
        (photo.filed_under, offer.landmark)
        for offer in offers
        if (photo := earlier.get(offer.photo)) and photo.filed_under and offer.landmark
    )
    sources = {photo.filed_under: photo.source for photo in vacated}
    present = set(sync.labels)
    for (landmark_id, name), photos in ways.most_common():
        landmark = draft.landmarks[landmark_id]
        names = {landmark.name, *landmark.former_names, landmark.own_id}
        is_taken = any(it.id != landmark_id and it.name == name for it in directory.called(name))
        if is_taken or (names - {name}) & present or not 0 < sizes[landmark_id] <= 2 * photos:
            continue
        folders = {clean_name(it) for it in PurePosixPath(sources[landmark_id]).parts if it.strip()}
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


def _is_curated(landmark: Landmark) -> bool:
    return bool(landmark.own_id or landmark.position or landmark.fields or not landmark.added_by)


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
