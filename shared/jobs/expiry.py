"""Old jobs go, and so do query photos that no job needs."""

import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from viewcone.shared.errors import ConflictError
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import State
from viewcone.shared.jobs.search import job_ids_of_kind
from viewcone.shared.jobs.summaries import delete_summary, read_summaries
from viewcone.shared.settings import Settings
from viewcone.shared.store import keys
from viewcone.shared.store.store import Store

# A client that has uploaded nothing for this long is taken to have died.
ABANDONED_AFTER = timedelta(hours=6)


def expire_jobs(store: Store, settings: Settings) -> set[str]:
    """Returns the kinds of the jobs that went."""
    lifetime = timedelta(days=settings.job_days)
    open_ids = ledger.open_job_ids(store)
    kinds = _cancel_interrupted(store, open_ids, lifetime) if settings.broker is None else set()
    summaries, records = read_summaries(store), store.entries(keys.JOBS)
    for job_id in summaries.keys() - {keys.last_name(entry.key) for entry in records}:
        delete_summary(store, job_id)
    old = {keys.last_name(entry.key) for entry in records if _older_than(entry.modified, lifetime)}
    old -= set(open_ids)
    kinds |= {job.kind for job in ledger.read_jobs(store, sorted(old - summaries.keys()))}
    for job_id in sorted(old):
        ledger.forget_job(store, job_id)
    _clear_stray_work(store, open_ids)
    return kinds | {summaries[job_id].kind for job_id in old & summaries.keys()}


def cap_answers(store: Store, most: int) -> None:
    """Of queries that came over HTTP, only the newest stay. A command's job is not cut short."""
    oldest = job_ids_of_kind(store, "recognize")[most:]
    for job in ledger.read_jobs(store, oldest):
        if job.owner and job.has_ended:
            ledger.forget_job(store, job.id)


def _cancel_interrupted(store: Store, open_ids: list[str], lifetime: timedelta) -> set[str]:
    """With no workers, nothing else would ever end or clear up a job whose command was killed."""
    kinds = set()
    for job in ledger.read_jobs(store, open_ids):
        if job.has_ended:
            ledger.tidy(store, job)
        elif job.created_at < datetime.now(UTC) - lifetime:
            with suppress(ConflictError):
                ledger.cancel_job(store, job.id)
            ledger.forget_job(store, job.id)
            kinds.add(job.kind)
    return kinds


def _clear_stray_work(store: Store, open_ids: list[str]) -> None:
    last_write: dict[str, float] = {}
    for prefix in (keys.JOB_WORK, keys.UPLOADS):
        for entry in store.entries(prefix):
            job_id = entry.key.removeprefix(prefix).partition("/")[0]
            last_write[job_id] = max(entry.modified, last_write.get(job_id, 0))
    for job_id in last_write.keys() - open_ids:
        job = next(ledger.read_jobs(store, [job_id]), None)
        if job.state is State.DONE if job else _older_than(last_write[job_id], ABANDONED_AFTER):
            store.backend.delete_under(keys.job_work(job_id))
            store.backend.delete(keys.UPLOADS + job_id)


def _older_than(modified: float, age: timedelta) -> bool:
    return modified < time.time() - age.total_seconds()
