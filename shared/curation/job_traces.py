"""What jobs hold of a photo: its tags and credit, its bytes as a query, its place in an answer."""

import re
from collections.abc import Collection
from contextlib import suppress

from viewcone.shared.catalogue.admission import Offer
from viewcone.shared.errors import NotFoundError
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import Job
from viewcone.shared.jobs.requests import Answers, IngestRequest, Query, RecognizeRequest
from viewcone.shared.recognizer.answers import Answer, Candidate
from viewcone.shared.store import keys
from viewcone.shared.store.seal import LostObjectError
from viewcone.shared.store.store import Store

ERASED_SOURCE = "(an erased photo)"
_QUOTED_ID = re.compile(rb'"([0-9a-f]{32})"')


def clear_jobs(store: Store, photos: Collection[str]) -> None:
    for job_id in {*ledger.job_ids(store), *ledger.open_job_ids(store)}:
        clear_job_record(store, job_id, photos)
    # An open job does again the work that is deleted here, now without the photos.
    for key in store.keys_under(keys.JOB_WORK):
        is_query = f"/{ledger.QUERY_PHOTOS}" in key
        if keys.last_name(key) in photos if is_query else _mentions(store, key, photos):
            store.backend.delete(key)


def clear_job_record(store: Store, job_id: str, photos: Collection[str]) -> None:
    def edit(job: Job) -> Job:
        cleared = _cleared(job, photos)
        return job if cleared == job else cleared

    try:
        job = ledger.change_job(store, job_id, edit)
    except (NotFoundError, LostObjectError):
        ledger.forget_job(store, job_id)  # a damaged record can be neither cleared nor used
        return
    if _mentions(store, keys.OPEN_JOBS + job_id, photos):
        with suppress(NotFoundError):
            job = ledger.change_open_job(store, job_id, edit)
        if job.has_ended:
            ledger.tidy(store, job)


def _mentions(store: Store, key: str, photos: Collection[str]) -> bool:
    stored = store.backend.get(key)
    found = _QUOTED_ID.findall(stored.data.replace(b"/", b'"')) if stored else []
    return any(photo.decode() in photos for photo in found)


def _cleared(job: Job, photos: Collection[str]) -> Job:
    request, result = job.request, job.result
    if isinstance(request, IngestRequest):
        offers = [
            Offer(offer.photo, ERASED_SOURCE) if offer.photo in photos else offer
            for offer in request.offers
        ]
        request = request.model_copy(update={"offers": offers})
    if isinstance(request, RecognizeRequest):
        queries = [_cleared_query(query, photos) for query in request.queries]
        request = request.model_copy(update={"queries": queries})
    if isinstance(result, Answers):
        result = result.model_copy(deep=True)
        for answer in result.answers:
            if isinstance(answer, Answer):
                _drop_references(answer, photos)
    return job.model_copy(update={"request": request, "result": result})


def _cleared_query(query: Query, photos: Collection[str]) -> Query:
    if query.key and keys.last_name(query.key) in photos:
        return Query(query.name, None, error="it was erased")
    return query


def _drop_references(answer: Answer, photos: Collection[str]) -> None:
    claims: list[Answer | Candidate] = [answer, *answer.candidates]
    for claim in claims:
        if claim.reference and claim.reference.id in photos:
            claim.reference = None
