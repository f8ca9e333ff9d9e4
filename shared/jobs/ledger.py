"""Accepting, finding and ending jobs.

While a job is open, a second copy of its record lies under `jobs/open/`. That copy is both the
list that the reconciler reads and the replica from which a damaged record is restored.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime

from viewcone.shared.errors import ConflictError, NotFoundError
from viewcone.shared.jobs.progress import read_progress
from viewcone.shared.jobs.records import Job, State
from viewcone.shared.jobs.summaries import delete_summary, save_summary
from viewcone.shared.plans.requests import Result
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.mutable_record import RecordVersion, read_or_restore
from viewcone.shared.store.scope import scope_id
from viewcone.shared.store.store import Store, parse_record, record_bytes

QUERY_PHOTOS = "photos/"


def accept(store: Store, job: Job) -> None:
    store.save(keys.OPEN_JOBS + job.id, job)
    # If this loses, a reconciler has already restored the record from the first copy.
    store.backend.put_if(keys.JOBS + job.id, record_bytes(job), None)


def look_up(store: Store, job_id: str) -> RecordVersion[Job]:
    if keys.is_own(keys.JOBS + job_id):
        with suppress(NotFoundError):
            stored = read_or_restore(store, keys.JOBS + job_id, keys.OPEN_JOBS + job_id)
            job = parse_record(stored.data, Job)
            if scope_id(store.scope) in ("", job.scope):
                return RecordVersion(job, stored.version)
    raise NotFoundError(f"there is no job '{job_id}'; it may have expired")


def read_job(store: Store, job_id: str) -> Job:
    return look_up(store, job_id).record


def is_unchanged(store: Store, seen: RecordVersion[Job]) -> bool:
    return store.backend.version(keys.JOBS + seen.record.id) == seen.version


def open_job_ids(store: Store) -> list[str]:
    return [keys.last_name(key) for key in store.keys_under(keys.OPEN_JOBS)]


def job_ids(store: Store) -> list[str]:
    """Newest first."""
    return sorted(map(keys.last_name, store.keys_under(keys.JOBS)), reverse=True)


def read_jobs(store: Store, ids: list[str]) -> Iterator[Job]:
    """Those of these jobs that can still be read."""
    for job_id in ids:
        with suppress(NotFoundError, LostObjectError):
            yield read_job(store, job_id)


def change_job(
    store: Store, job_id: str, edit: Callable[[Job], Job], seen: RecordVersion[Job] | None = None
) -> Job:
    """Apply `edit`, again if another writer came first. `seen` saves a read."""
    while True:
        before, version, _ = seen or look_up(store, job_id)
        after = edit(before)
        key = keys.JOBS + job_id
        if after is before or store.backend.put_if(key, record_bytes(after), version):
            return after
        seen = None


def change_open_job(store: Store, job_id: str, edit: Callable[[Job], Job]) -> Job:
    """Like `change_job`, but an ended job is left as it is."""
    change_job(store, job_id, lambda job: job if job.has_ended else edit(job))
    return refresh_open_copy(store, job_id)


def refresh_open_copy(store: Store, job_id: str) -> Job:
    key = keys.OPEN_JOBS + job_id
    while True:
        # Conditional, or a slow writer could bring back an older copy.
        version, job = store.backend.version(key), read_job(store, job_id)
        if job.has_ended or store.backend.put_if(key, record_bytes(job), version):
            return job


def end_job(
    store: Store,
    seen: RecordVersion[Job],
    result: Result | None = None,
    error: str | None = None,
    announce: Callable[[], object] = lambda: None,
) -> Job:
    """Record how a job ended, unless it already has, or was revised since it was `seen`."""
    state = State.FAILED if error else State.DONE

    def edit(job: Job) -> Job:
        if job.has_ended or job.revision != seen.record.revision:
            return job
        return _ended(store, job, state, result=result, error=error)

    try:
        job = change_job(store, seen.record.id, edit, seen)
    except NotFoundError:
        # It was forgotten while it ran, as a query is whose caller has given up.
        job = edit(seen.record)
    if job.has_ended:
        announce()  # whoever waits need not wait for the tidying too
        tidy(store, job)
    return job


def cancel_job(store: Store, job_id: str) -> Job:
    def edit(job: Job) -> Job:
        if job.state is State.CONCLUDING:
            raise ConflictError(f"job {job_id} is recording its result, and cannot be cancelled")
        if job.has_ended and job.state is not State.CANCELLED:
            raise ConflictError(f"job {job_id} has already ended: {job.state}")
        return job if job.has_ended else _ended(store, job, State.CANCELLED)

    return tidy(store, change_job(store, job_id, edit))


def reopen_job(store: Store, job_id: str) -> Job:
    """Clear a failed or cancelled job's failures and open it again."""

    def edit(job: Job) -> Job:
        if job.state not in (State.FAILED, State.CANCELLED) or job.request is None:
            raise ConflictError(f"job {job_id} is {job.state}: there is nothing to retry")
        for key in store.keys_under(keys.job_work(job_id)):
            if not key.startswith(keys.job_work(job_id, QUERY_PHOTOS)):
                store.backend.delete(key)
        cleared = {"state": State.OPEN, "ended_at": None, "result": None, "error": None}
        reopened = job.revised(**cleared, retries=job.retries + 1)
        store.backend.put_if(keys.OPEN_JOBS + job_id, record_bytes(reopened), None)
        return reopened

    change_job(store, job_id, edit)
    # A reconciler that saw the ended record in between will have dropped the open copy.
    return refresh_open_copy(store, job_id)


def tidy(store: Store, job: Job) -> Job:
    """Clear up after an ended job. The open copy goes last, so a crash here is made good."""
    if job.state is State.DONE:
        store.backend.delete_under(keys.job_work(job.id))
        save_summary(store, job)
    store.backend.delete(keys.OPEN_JOBS + job.id)
    if job.state is not State.DONE:
        with suppress(NotFoundError):  # if it was retried meanwhile, it needs that copy
            refresh_open_copy(store, job.id)
    return job


def forget_job(store: Store, job_id: str) -> None:
    store.backend.delete(keys.OPEN_JOBS + job_id)
    store.backend.delete(keys.JOBS + job_id)
    store.backend.delete_under(keys.job_work(job_id))
    delete_summary(store, job_id)


def _ended(store: Store, job: Job, state: State, **outcome: object) -> Job:
    progress = read_progress(store, job.id)
    request = None if state is State.DONE else job.request
    ending = {"state": state, "ended_at": datetime.now(UTC), "request": request}
    return job.model_copy(update=ending | outcome | {"progress": progress})
