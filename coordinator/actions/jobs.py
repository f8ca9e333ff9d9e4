"""Accepting jobs, and following them to their end."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

from viewcone.coordinator.service import Service
from viewcone.shared.catalogue.edits import migrate
from viewcone.shared.errors import UnavailableError
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.progress import read_progress
from viewcone.shared.jobs.records import Job, new_job_id
from viewcone.shared.plans.requests import Request
from viewcone.shared.store.leases import reserving
from viewcone.shared.store.mutable_record import RecordVersion
from viewcone.shared.store.scope import scope_id
from viewcone.shared.store.store import Store

LOOK_INTERVAL_S = 0.25


def accept(
    store: Store,
    request: Request,
    summary: str,
    job_id: str = "",
    owner: str | None = None,
    paths: dict[str, list[str]] | None = None,
) -> Job:
    """Store a job's record. From here on it cannot be lost, though it has yet to be started."""
    job = Job(
        id=job_id or new_job_id(),
        kind=request.kind,
        queue=request.queue,
        summary=summary,
        owner=owner,
        created_at=datetime.now(UTC),
        scope=scope_id(store.scope),
        request=_within(store, request),
        paths=paths or {},
    )
    ledger.accept(store, job)
    return job


@contextmanager
def submitting(store: Store) -> Iterator[Callable[[Request, str], Job]]:
    """Gives a function that accepts a request with its summary.

    Snapshots that are stored within the block are safe from `reclaim` until the job names them.
    """
    migrate(store)
    with reserving(store, job_id := new_job_id()):
        yield (
            lambda request, summary: (
                identical_open_job(store, request) or accept(store, request, summary, job_id)
            )
        )


def identical_open_job(store: Store, request: Request) -> Job | None:
    """An open job with the same request, such as one whose command was killed."""
    jobs, request = ledger.read_jobs(store, ledger.open_job_ids(store)), _within(store, request)
    return next((job for job in jobs if not job.has_ended and job.request == request), None)


def _within(store: Store, request: Request) -> Request:
    return request.model_copy(update={"scope": store.within(request.scope).scope})


def with_progress(store: Store, job: Job) -> Job:
    if job.has_ended:
        return job
    return job.model_copy(update={"progress": read_progress(store, job.id)})


@dataclass(frozen=True)
class JobUpdate:
    job: Job
    hindrance: str | None = None  # why it is not moving


def follow(service: Service, job: Job) -> Iterator[JobUpdate]:
    """Report on a started job through any outage. The last update is of its end."""
    seen, news = RecordVersion(job, None), threading.Event()

    def hear(ended: str) -> None:
        if ended == job.id:
            news.set()

    with service.engine.hearing_of_ends(hear):
        while not seen.record.has_ended:
            has_news = news.wait(LOOK_INTERVAL_S)
            news.clear()
            try:
                if has_news or not seen.version or not ledger.is_unchanged(service.store, seen):
                    seen = ledger.look_up(service.store, job.id)
                if not seen.record.has_ended:
                    moving = with_progress(service.store, seen.record)
                    yield JobUpdate(moving, service.engine.hindrance(job))
            except UnavailableError as error:
                yield JobUpdate(seen.record, str(error))
    yield JobUpdate(seen.record)


def run_to_end(service: Service, job: Job) -> Job:
    service.engine.start(job)
    for update in follow(service, job):
        job = update.job
    return job
