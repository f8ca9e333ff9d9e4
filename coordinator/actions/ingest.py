"""Turning a delivery into an ingest job."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from viewcone.coordinator.actions.deliveries import Delivery, photos_in, sidecar_of, stamp_of
from viewcone.coordinator.actions.erased_files import erase_arriving, is_edit_of_erased
from viewcone.coordinator.actions.jobs import accept, identical_open_job
from viewcone.coordinator.actions.listings import LandmarkChange
from viewcone.coordinator.actions.sync import Survey
from viewcone.coordinator.inputs.notes import NO_OPTIONS, TableOptions
from viewcone.coordinator.inputs.photo_table import read_photo_table, split_tables
from viewcone.coordinator.inputs.plausibility import far_from_photos
from viewcone.shared import hashes
from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.edits import edit_catalogue, migrate
from viewcone.shared.catalogue.incoming import ERASED_PATH, FileMetadata, IncomingPhoto
from viewcone.shared.catalogue.records import Tombstone
from viewcone.shared.catalogue.returns import is_erased
from viewcone.shared.catalogue.storage import at_one_revision, read_catalogue
from viewcone.shared.errors import (
    BadInputError,
    ConflictError,
    Failure,
    UnavailableError,
    UnreadablePhotoError,
)
from viewcone.shared.jobs.erasure import erase_late_arrivals
from viewcone.shared.jobs.records import Job, new_job_id
from viewcone.shared.names import counted, printable, some_of, sort_key
from viewcone.shared.photos.files import is_zip
from viewcone.shared.photos.folders import FoundPhotos, PhotoFile, find_labelled, no_photos_in
from viewcone.shared.photos.layout import has_video_suffix
from viewcone.shared.photos.pictures import picture_id
from viewcone.shared.photos.sources import OnProgress
from viewcone.shared.photos.tags import Sidecar
from viewcone.shared.pipelines.ingest import IngestReport, IngestRequest
from viewcone.shared.store import keys
from viewcone.shared.store.leases import reserving
from viewcone.shared.store.store import Store
from viewcone.shared.threads import in_threads

RENEW_MARK_EVERY = 500

Keep = Callable[[str, bytes], None]  # takes a photo's id and bytes


class IngestPreview(IngestReport):
    changes: list[LandmarkChange]
    removals: list[str] = []  # the paths of the photos that a sync would take out


def find_delivery(
    paths: Sequence[Path], landmark: str | None, options: TableOptions = NO_OPTIONS
) -> Delivery:
    (tables, others), listed = split_tables(paths), FoundPhotos()
    for table in tables:
        listed.extend(read_photo_table(table, landmark, options))
    folders = find_labelled(others, landmark, videos=True, encoding=options.encoding)
    if not (folders.photos or folders.problems or listed.photos or listed.problems):
        raise no_photos_in(paths, folders.notes)
    return Delivery(folders, listed)


def find_sync(
    folders: Sequence[Path], landmark: str | None, force: bool = False, encoding: str | None = None
) -> Delivery:
    for folder in folders:
        if not (folder.is_dir() or is_zip(folder)):
            cause = "is no folder" if folder.exists() else "is not there"
            raise BadInputError(f"{printable(folder)} {cause}, so nothing was synced")
    found = find_labelled(folders, landmark, videos=True, encoding=encoding)
    return Delivery(found, FoundPhotos(), synced=folders, force=force)


def idle_sync(store: Store, delivery: Delivery, restore: bool = False) -> IngestReport | None:
    """The report of a sync that finds nothing changed, and so needs no job. Else None."""
    survey = Survey(read_catalogue(store), delivery, restore)
    if survey.has_news:
        return None
    ingest = new_job_id()

    def count_as_last(draft: Catalogue) -> None:  # or `--undo last` would take back an earlier one
        draft.last_ingest = max(draft.last_ingest or "", ingest)

    edit_catalogue(store, count_as_last)
    return IngestReport(
        already_in=survey.unchanged,
        passed_over=delivery.folders.passed_over,
        unread=survey.unread,
    )


def submit_ingest(
    store: Store, delivery: Delivery, restore: bool = False, on_file: OnProgress = lambda: None
) -> Job:
    """Upload what the store lacks, then accept the job."""
    job_id = new_job_id()
    with uploading(store, job_id, on_file) as (keep, file_done):
        request = ingest_request(read_catalogue(store), delivery, restore, keep, file_done)
        if request.sync and request.sync.objection and not delivery.force:
            raise ConflictError(request.sync.objection)
        files = len(request.incoming_photos) + len(request.failures) + request.unchanged
        summary = counted(files, "file")
        if named := some_of(it.landmark for it in request.incoming_photos if it.landmark):
            summary += f" for {named}"
        try:
            return identical_open_job(store, request) or accept(store, request, summary, job_id)
        finally:
            with suppress(UnavailableError):  # the record also names photos that were not uploaded
                erase_late_arrivals(store, job_id, request.named_photos())
                erase_arriving(store, request.incoming_photos)


def misplaced_landmarks(store: Store, delivery: Delivery) -> list[str]:
    """Warnings about the delivery's landmarks that lie far from their photos.

    This is checked after the ingest, as a list that was imported first had no photos to go by.
    """

    def check(catalogue: Catalogue) -> list[str]:
        directory, landmarks = LandmarkDirectory(catalogue), {}
        for label in dict.fromkeys((it.landmark, it.landmark_own_id) for it, _ in delivery.files()):
            with suppress(BadInputError):  # the ingest has reported it
                if landmark := directory.labelled(*label):
                    landmarks[landmark.id] = landmark
        return far_from_photos(catalogue, landmarks.values())

    return at_one_revision(store, check)


def preview_ingest(
    store: Store | None,
    delivery: Delivery,
    restore: bool = False,
    on_file: OnProgress = lambda: None,
) -> IngestPreview:
    """What this ingest would do. Every new file is decoded, and nothing is stored."""
    catalogue = read_catalogue(store) if store else Catalogue()
    request, metadata = read_delivery(catalogue, delivery, restore, on_file)

    def preview(draft: Catalogue) -> IngestPreview:
        before = draft.fork()
        report = request.admit(draft, new_job_id(), metadata)
        vacated = request.sync.vacated if request.sync else {}
        named = request.named_photos()
        pairs = ((before.photos.get(photo), draft.photos.get(photo)) for photo in named)
        touched = {it.landmark for pair in pairs if pair[0] != pair[1] for it in pair if it}
        changes = [
            LandmarkChange(
                landmark=draft.label_of(id_),
                photos_before=len(before.photos_of(id_)),
                photos_after=len(draft.photos_of(id_)),
            )
            for id_ in sorted(touched, key=lambda id_: (not id_, sort_key(draft.label_of(id_))))
        ]
        removals = [
            source
            for photo, source in vacated.items()
            if photo not in draft.photos
            and not draft.tombstones.get(photo, Tombstone()).replaced_by
        ]
        if request.sync and request.sync.objection and not delivery.force:
            report.notes = [*report.notes, f"{request.sync.objection}."]
        return IngestPreview(**dict(report), changes=changes, removals=sorted(removals))

    return at_one_revision(store, preview) if store else preview(catalogue)


def read_delivery(
    catalogue: Catalogue,
    delivery: Delivery,
    restore: bool,
    on_file: OnProgress,
    keep: Keep = lambda photo, data: None,
) -> tuple[IngestRequest, dict[str, FileMetadata]]:
    """Read new photos here and now, and hand `keep` those that can be read."""
    from viewcone.shared.pipelines.steps.file_metadata import metadata_of  # it loads OpenCV

    metadata: dict[str, FileMetadata] = {}

    def read(photo: str, data: bytes) -> None:
        if photo not in catalogue.photos:
            metadata[photo] = metadata_of(data)
            if not metadata[photo].error:
                keep(photo, data)

    return ingest_request(catalogue, delivery, restore, read, on_file), metadata


def ingest_request(
    catalogue: Catalogue,
    delivery: Delivery,
    restore: bool,
    keep: Keep,
    on_file: OnProgress,
) -> IngestRequest:
    """Read every file, and hand `keep` the id and bytes of each that may go in."""

    def is_barred(incoming: IncomingPhoto) -> bool:
        return incoming.is_blank or (not restore and incoming.photo in catalogue.removed_photos)

    def incoming_photos_of(entry: tuple[PhotoFile, bool]) -> list[IncomingPhoto] | Failure:
        file, from_table = entry
        name = delivery.name_of(file.path)
        # Before the file is read, so that a change meanwhile shows the next time.
        stamp = stamp_of(file) if delivery.uploads is None else None
        try:
            photos = photos_in(file.path, name)
        except UnreadablePhotoError as error:
            return Failure(name, str(error))
        incoming_photos, sidecar = [], sidecar_of(file)
        for source, data in photos:
            photo, picture = hashes.photo_id(data), picture_id(data)
            bare = IncomingPhoto(
                photo, source, file.landmark, file.landmark_own_id, picture=picture
            )
            if stamp:
                bare = replace(bare, file_key=indexes.file_key(name), file_stamp=stamp)
            if is_erased(catalogue, bare) or is_edit_of_erased(catalogue, bare, file.path):
                incoming_photos.append(IncomingPhoto(photo, ERASED_PATH, picture=picture))
            elif is_barred(bare):
                incoming_photos.append(bare)
            else:
                keep(photo, data)
                incoming_photos.append(_described(bare, file, sidecar, from_table))
        return incoming_photos

    survey = Survey(catalogue, delivery, restore) if delivery.synced else None
    files = [(file, False) for file in survey.to_read] if survey else delivery.files()
    problems = delivery.tables.problems + delivery.folders.problems
    failures = [Failure(delivery.name_of(path), cause) for path, cause in problems]
    incoming_photos: list[IncomingPhoto] = []
    for outcome in in_threads(incoming_photos_of, files):
        on_file()
        if isinstance(outcome, Failure):
            failures.append(outcome)
        else:
            incoming_photos += outcome
    allowed = dict.fromkeys(it.photo for it in incoming_photos if not is_barred(it))
    return IngestRequest(
        incoming_photos=incoming_photos,
        new_photos=[id_ for id_ in allowed if id_ not in catalogue.photos],
        restore=restore,
        passed_over=delivery.folders.passed_over,
        failures=failures,
        notes=delivery.notes,
        sync=survey.sync(incoming_photos, failures) if survey else None,
        unchanged=survey.unchanged if survey else 0,
    )


def _described(
    incoming: IncomingPhoto, file: PhotoFile, sidecar: Sidecar, from_table: bool
) -> IncomingPhoto:
    return replace(
        incoming,
        tags=file.tags,
        own_id=None if has_video_suffix(file.path) else file.own_id,  # it would fit every frame
        author=file.author,
        licence=file.licence,
        source_page=file.source_page,
        showable=file.showable,
        from_table=from_table,
        sidecar=sidecar,
    )


@contextmanager
def uploading(store: Store, job_id: str, on_file: OnProgress) -> Iterator[tuple[Keep, OnProgress]]:
    """Tell `reclaim` that photos are arriving which no record mentions yet.

    Gives the function that stores a photo, and one to call after each file.
    """
    files, stored = count(1), list[str]()

    def keep(photo: str, data: bytes) -> None:
        stored.append(photo)
        if not store.has(keys.original(photo)):
            store.backend.put(keys.original(photo), data)

    def file_done() -> None:
        if next(files) % RENEW_MARK_EVERY == 0:
            renew()
        on_file()

    migrate(store)
    with reserving(store, job_id) as renew:
        try:
            yield keep, file_done
        finally:
            with suppress(UnavailableError):  # the job may be accepted by now
                erase_late_arrivals(store, job_id, stored)
