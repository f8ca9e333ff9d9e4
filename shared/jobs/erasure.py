"""Taking erased photos out of jobs: their paths and tags, their bytes, and answers that show them.

This is one part of the sweep in `upkeep/erasure.py`.
"""

from collections.abc import Iterable
from contextlib import suppress

from viewcone.shared.catalogue.erasures import Erased, erased_photos
from viewcone.shared.errors import NotFoundError
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import Job
from viewcone.shared.jobs.search import job_ids_mentioning
from viewcone.shared.jobs.summaries import ids_in
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.store import Store


def clear_jobs(store: Store, erased: Erased) -> None:
    # An open job builds again what is deleted here, this time without the photos.
    for key in store.keys_under(keys.JOB_WORK):
        is_query = f"/{ledger.QUERY_PHOTOS}" in key
        if keys.last_name(key) in erased.photos if is_query else _mentions(store, key, erased):
            store.backend.delete(key)
    for job_id in job_ids_mentioning(store, erased.photos):
        # A result that is in hand may hold the photos, so an open job must conclude again.
        _clear_record(store, job_id, erased, revise_if_open=True)


def erase_late_arrivals(store: Store, job_id: str, photos: Iterable[str]) -> None:
    """Clear those of a job's photos that were erased during their upload, which no sweep saw."""
    if erased := erased_photos(store).intersection(photos):
        for photo in erased:
            store.backend.delete(keys.original(photo))
        _clear_record(store, job_id, Erased(erased))


def _clear_record(store: Store, job_id: str, erased: Erased, revise_if_open: bool = False) -> None:
    def edit(job: Job) -> Job:
        cleared = _cleared(job, erased)
        return (
            cleared.revised() if cleared != job or (revise_if_open and not job.has_ended) else job
        )

    with suppress(NotFoundError):
        try:
            job = ledger.change_job(store, job_id, edit)
        except LostObjectError:
            ledger.forget_job(store, job_id)  # a damaged record can be neither cleared nor used
            return
        if store.has(keys.OPEN_JOBS + job_id):
            job = ledger.refresh_open_copy(store, job_id)
            if job.has_ended:
                ledger.tidy(store, job)


def _mentions(store: Store, key: str, erased: Erased) -> bool:
    stored = store.backend.get(key)
    return bool(stored and ids_in(stored.data) & erased.photos)


def _cleared(job: Job, erased: Erased) -> Job:
    recorded = dict(job.paths or {})
    paths = {path for photo in erased.photos for path in recorded.pop(photo, [])}
    paths |= job.request.paths_of(erased.photos) if job.request else set()
    erased = Erased(erased.photos, erased.paths | paths, by_suffix=job.paths is None)
    cleared = {
        "request": job.request and job.request.cleared(erased),
        "result": job.result and job.result.cleared(erased),
        "paths": job.paths and recorded,
    }
    return job.model_copy(update=cleared)
