"""The ingest job: photos are read and described in batches, then admitted all at once."""

from functools import cache, partial

import numpy as np
from pydantic import BaseModel

from shared.catalogue.admission import Admission, IngestReport, Reading
from shared.catalogue.editing import edit_catalogue
from shared.curation.job_traces import clear_job_record
from shared.errors import UnreadablePhotoError
from shared.jobs.requests import IngestRequest
from shared.jobs.steps import Plan, Step
from shared.jobs.workshop import UnusablePhotoError, Workshop
from shared.photos.header import read_header
from shared.photos.pixels import decode_grey
from shared.store import keys
from shared.store.seal import LostObjectError
from shared.vision.copies import fingerprint
from shared.vision.features import MATCHING_RECIPE, Features, extract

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
    """What an ingest would read from a file, with nothing stored."""
    try:
        return _reading(data, _grey(data))
    except UnreadablePhotoError as error:
        return Reading(error=str(error))


def _grey(data: bytes) -> np.ndarray:
    return decode_grey(data, MATCHING_RECIPE.longest_side)


def _reading(data: bytes, grey: np.ndarray) -> Reading:
    header = read_header(data)
    return Reading(header.tags, header.taken_at, header.camera, fingerprint(grey))


def _read_batch(photos: list[str], workshop: Workshop) -> Readings:
    erased = workshop.erased()
    return Readings(photos={id_: _read(workshop, id_) for id_ in photos if id_ not in erased})


def _read(workshop: Workshop, photo: str) -> Reading:
    grey, recipe = cache(_grey), MATCHING_RECIPE  # decoded once, for features and fingerprint
    try:
        workshop.derived(photo, recipe.name, Features, lambda data: extract(grey(data), recipe))
        data = workshop.store.original(photo)
        return _reading(data, grey(data))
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
    erased = workshop.erased().intersection(offer.photo for offer in request.offers)
    for photo in erased:
        workshop.store.backend.delete(keys.original(photo))
    if erased:
        clear_job_record(workshop.store, workshop.job_id, erased)
    report.passed_over = request.passed_over
    report.failures = request.failures + report.failures
    return report
