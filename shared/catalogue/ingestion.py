"""The ingest job: photos are read and described in batches, then admitted all at once."""

from functools import partial

from pydantic import BaseModel

from shared.catalogue.admission import Admission, IngestReport, Reading
from shared.catalogue.editing import edit_catalogue
from shared.errors import UnreadablePhotoError
from shared.jobs.requests import IngestRequest
from shared.jobs.steps import Plan, Step
from shared.jobs.workshop import UnusablePhotoError, Workshop
from shared.photos.header import read_header
from shared.store import keys
from shared.store.seal import LostObjectError
from shared.training.photo_features import features_of
from shared.vision.features import MATCHING_RECIPE

# About two seconds of work: long enough to hide the round trips, short enough to share out.
BATCH = 16


class Readings(BaseModel):
    photos: dict[str, Reading]


def plan_ingest(job_id: str, request: IngestRequest) -> Plan:
    photos = request.new_photos
    batches = [
        Step(
            stage="read",
            key=keys.job_work(job_id, f"readings/{start}"),
            build=partial(_read_batch, photos[start : start + BATCH]),
            kind=Readings,
            decodes_photos=True,
        )
        for start in range(0, len(photos), BATCH)
    ]
    return Plan(batches, partial(_admit, request, batches), commits=True)


def reading_of(data: bytes) -> Reading:
    header = read_header(data)
    return Reading(header.tags, header.taken_at, header.camera)


def _read_batch(photos: list[str], workshop: Workshop) -> Readings:
    return Readings(photos={photo: _read(workshop, photo) for photo in photos})


def _read(workshop: Workshop, photo: str) -> Reading:
    try:
        features_of(workshop, photo, MATCHING_RECIPE)
        return reading_of(workshop.store.original(photo))
    except (UnusablePhotoError, UnreadablePhotoError, LostObjectError) as error:
        return Reading(error=str(error))


def _admit(
    request: IngestRequest, batches: list[Step[Readings]], workshop: Workshop
) -> IngestReport:
    readings: dict[str, Reading] = {}
    for batch in batches:
        readings |= workshop.read(batch).photos
    report = edit_catalogue(
        workshop.store,
        lambda draft: Admission(draft, workshop.job_id, request.restore).admit(
            request.offers, readings
        ),
    )
    # An erasure that ran while these were uploaded had nothing to delete yet.
    for photo in workshop.erased().intersection(request.new_photos):
        workshop.store.backend.delete(keys.original(photo))
    report.passed_over = request.passed_over
    report.failures = request.failures + report.failures
    return report
