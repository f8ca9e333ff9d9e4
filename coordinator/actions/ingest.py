"""Turning folders and tables into an ingest job."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from viewcone.coordinator.actions.jobs import accept, identical_open_job
from viewcone.coordinator.actions.listings import LandmarkChange
from viewcone.coordinator.inputs.photo_table import read_photo_table
from viewcone.shared import hashes
from viewcone.shared.catalogue.admission import Offer, Reading
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.edits import draft_of, migrate
from viewcone.shared.catalogue.erasures import ERASED_PATH
from viewcone.shared.catalogue.storage import at_one_revision, read_catalogue
from viewcone.shared.errors import Failure, UnavailableError, UnreadablePhotoError
from viewcone.shared.jobs.records import Job, new_job_id
from viewcone.shared.jobs.traces import erase_late_arrivals
from viewcone.shared.names import counted, printable, sort_key
from viewcone.shared.photos.folders import FoundPhotos, PhotoFile, find_labelled, no_photos_in
from viewcone.shared.photos.sources import OnProgress, read_photo_file
from viewcone.shared.pipelines.ingest import IngestReport, IngestRequest
from viewcone.shared.store import keys
from viewcone.shared.store.leases import reserving
from viewcone.shared.store.store import Store
from viewcone.shared.threads import in_threads

TABLE_SUFFIXES = {".csv", ".tsv", ".txt"}
RENEW_MARK_EVERY = 500

Keep = Callable[[str, bytes], None]  # takes a photo's id and bytes


@dataclass(frozen=True)
class Delivery:
    """What an ingest is given."""

    folders: FoundPhotos
    tables: FoundPhotos
    # How a file is recorded as a photo's source.
    name_of: Callable[[Path], str] = lambda path: printable(path.absolute())

    def files(self) -> list[tuple[PhotoFile, bool]]:
        """Each file, and whether a table listed it."""
        listed = [(file, True) for file in self.tables.photos]
        return listed + [(file, False) for file in self.folders.photos]


class IngestPreview(IngestReport):
    changes: list[LandmarkChange]


def find_delivery(paths: Sequence[Path], landmark: str | None) -> Delivery:
    tables = [path for path in paths if path.suffix.lower() in TABLE_SUFFIXES and path.is_file()]
    listed = FoundPhotos()
    for table in tables:
        found = read_photo_table(table, landmark)
        listed.photos += found.photos
        listed.problems += found.problems
    folders = find_labelled([path for path in paths if path not in tables], landmark)
    if not (folders.photos or folders.problems or listed.photos or listed.problems):
        raise no_photos_in(paths)
    return Delivery(folders, listed)


def submit_ingest(
    store: Store, delivery: Delivery, restore: bool = False, on_file: OnProgress = lambda: None
) -> Job:
    """Upload what the store lacks, then accept the job."""
    job_id = new_job_id()
    with uploading(store, job_id, on_file) as (keep, on_offer):
        request = ingest_request(read_catalogue(store), delivery, restore, keep, on_offer)
        summary = counted(len(request.offers) + len(request.failures), "file")
        return identical_open_job(store, request) or accept(store, request, summary, job_id)


def preview_ingest(
    store: Store | None,
    delivery: Delivery,
    restore: bool = False,
    on_file: OnProgress = lambda: None,
) -> IngestPreview:
    """What this ingest would do. Every new file is decoded, and nothing is stored."""
    catalogue = read_catalogue(store) if store else Catalogue()
    request, readings = read_delivery(catalogue, delivery, restore, on_file)

    def preview(draft: Catalogue) -> IngestPreview:
        before = draft_of(draft)
        report = request.admit(draft, new_job_id(), readings)
        offered = (offer.photo for offer in request.offers)
        pairs = ((before.photos.get(photo), draft.photos.get(photo)) for photo in offered)
        touched = {it.landmark for pair in pairs if pair[0] != pair[1] for it in pair if it}
        changes = [
            LandmarkChange(
                landmark=draft.label_of(id_),
                photos_before=len(before.photos_of(id_)),
                photos_after=len(draft.photos_of(id_)),
            )
            for id_ in sorted(touched, key=lambda id_: (not id_, sort_key(draft.label_of(id_))))
        ]
        return IngestPreview(**dict(report), changes=changes)

    return at_one_revision(store, preview) if store else preview(catalogue)


def read_delivery(
    catalogue: Catalogue,
    delivery: Delivery,
    restore: bool,
    on_file: OnProgress,
    keep: Keep = lambda photo, data: None,
) -> tuple[IngestRequest, dict[str, Reading]]:
    """Read new photos here and now, and hand `keep` those that can be read."""
    from viewcone.shared.pipelines.steps.readings import (
        reading_of,  # a plain ingest need not wait for OpenCV
    )

    readings: dict[str, Reading] = {}

    def read(photo: str, data: bytes) -> None:
        if photo not in catalogue.photos:
            readings[photo] = reading_of(data)
            if not readings[photo].error:
                keep(photo, data)

    return ingest_request(catalogue, delivery, restore, read, on_file), readings


def ingest_request(
    catalogue: Catalogue,
    delivery: Delivery,
    restore: bool,
    keep: Keep,
    on_file: OnProgress,
) -> IngestRequest:
    """Read every file, and hand `keep` the id and bytes of each that may go in."""

    def is_barred(photo: str) -> bool:
        return photo in catalogue.erased_photos or (
            not restore and photo in catalogue.removed_photos
        )

    def offer(entry: tuple[PhotoFile, bool]) -> Offer | Failure:
        file, from_table = entry
        try:
            data = read_photo_file(file.path)
        except UnreadablePhotoError as error:
            return Failure(delivery.name_of(file.path), str(error))
        photo = hashes.photo_id(data)
        if photo in catalogue.erased_photos:
            return Offer(photo, ERASED_PATH)  # nothing that is said of it is stored
        if is_barred(photo):
            return Offer(photo, delivery.name_of(file.path), file.landmark, file.landmark_own_id)
        keep(photo, data)
        return _offer(photo, delivery.name_of(file.path), file, from_table)

    problems = delivery.tables.problems + delivery.folders.problems
    offers, failures = [], [Failure(delivery.name_of(path), cause) for path, cause in problems]
    for outcome in in_threads(offer, delivery.files()):
        on_file()
        if isinstance(outcome, Offer):
            offers.append(outcome)
        else:
            failures.append(outcome)
    offered = dict.fromkeys(offer.photo for offer in offers)
    return IngestRequest(
        offers=offers,
        new_photos=[id_ for id_ in offered if not (id_ in catalogue.photos or is_barred(id_))],
        restore=restore,
        passed_over=delivery.folders.passed_over,
        failures=failures,
    )


def _offer(photo: str, source: str, file: PhotoFile, from_table: bool) -> Offer:
    return Offer(
        photo,
        source,
        file.landmark,
        file.landmark_own_id,
        file.tags,
        file.own_id,
        file.author,
        file.licence,
        file.showable,
        from_table,
    )


@contextmanager
def uploading(store: Store, job_id: str, on_file: OnProgress) -> Iterator[tuple[Keep, OnProgress]]:
    """Tell `reclaim` that photos are arriving which no record mentions yet.

    Gives the function that stores a photo, and one to call after each file.
    """
    files, offered = count(1), list[str]()

    def keep(photo: str, data: bytes) -> None:
        offered.append(photo)
        if not store.has(keys.original(photo)):
            store.backend.put(keys.original(photo), data)

    def on_offer() -> None:
        if next(files) % RENEW_MARK_EVERY == 0:
            renew()
        on_file()

    migrate(store)
    with reserving(store, job_id) as renew:
        try:
            yield keep, on_offer
        finally:
            with suppress(UnavailableError):  # the job may be accepted by now
                erase_late_arrivals(store, job_id, offered)
