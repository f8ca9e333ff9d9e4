"""The ingest job: photos are read and described in batches, then admitted all at once."""

from functools import cache, partial

import numpy as np
from pydantic import BaseModel

from viewcone.shared.catalogue.admission import Admission, IngestReport, Reading
from viewcone.shared.catalogue.editing import edit_catalogue
from viewcone.shared.catalogue.erasures import delete_late_uploads
from viewcone.shared.curation.job_traces import clear_job_record
from viewcone.shared.errors import UnreadablePhotoError
from viewcone.shared.features.copies import fingerprint
from viewcone.shared.features.local import MATCHING_RECIPE, Features
from viewcone.shared.features.sift import extract
from viewcone.shared.groups import runs_of
from viewcone.shared.jobs.requests import IngestRequest
from viewcone.shared.jobs.step_context import StepContext, UnusablePhotoError
from viewcone.shared.jobs.steps import Plan, Step
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.pixels import decode_grey
from viewcone.shared.store import keys

# About two seconds of work: long enough to hide the round trips, short enough to share out.
BATCH = 16


class Readings(BaseModel):
    photos: dict[str, Reading]


def plan_ingest(job_id: str, request: IngestRequest) -> Plan:
    batches = [
        Step(
            stage="read",
            key=keys.job_work(job_id, f"readings/{number}"),
            build=partial(_read_batch, photos),
            kind=Readings,
            decodes_photos=True,
        )
        for number, photos in enumerate(runs_of(BATCH, request.new_photos))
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


def _read_batch(photos: list[str], context: StepContext) -> Readings:
    erased = context.erased()
    return Readings(photos={id_: _read(context, id_) for id_ in photos if id_ not in erased})


def _read(context: StepContext, photo: str) -> Reading:
    grey, recipe = cache(_grey), MATCHING_RECIPE  # decoded once, for features and fingerprint
    try:
        data = context.original(photo)
        context.derived(photo, recipe.name, Features, lambda _: extract(grey(data), recipe), data)
        return _reading(data, grey(data))
    except (UnusablePhotoError, UnreadablePhotoError) as error:
        return Reading(error=str(error))


def _admit(
    request: IngestRequest, batches: list[Step[Readings]], context: StepContext
) -> IngestReport:
    readings: dict[str, Reading] = {}
    for batch in batches:
        readings |= context.read(batch).photos
    report = edit_catalogue(
        context.store,
        lambda draft: Admission(draft, context.job_id, request.restore).admit(
            request.offers, readings
        ),
    )
    if erased := delete_late_uploads(context.store, (offer.photo for offer in request.offers)):
        clear_job_record(context.store, context.job_id, erased)
    report.passed_over = request.passed_over
    report.failures = request.failures + report.failures
    return report
