"""Following, cancelling and retrying jobs."""

import posixpath
from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_
from typing import Annotated, Any, Self

from fastapi import Depends, Query, Request, Response
from pydantic import Field

from viewcone.coordinator.actions.activity import JobEntry, job_entry
from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.actions.listings import JobView, job_view
from viewcone.coordinator.api.access import Caller, TheServer, guarded_router
from viewcone.coordinator.api.privacy import Screen
from viewcone.coordinator.api.shapes import Page, Paging
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import NotFoundError
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import Job
from viewcone.shared.jobs.search import job_ids_of_kind
from viewcone.shared.pipelines.kinds import KINDS
from viewcone.shared.pipelines.recognize import Answers
from viewcone.shared.recognizer.answers import Answer

for_apps = guarded_router("Jobs", Role.APP)
for_curators = guarded_router("Jobs", Role.ADMIN, for_scopes=True)
ROUTERS = for_apps, for_curators


# The union of every kind's result, so that the API's schema shows them.
AnyResult: Any = reduce(or_, (result for _, result in KINDS.values()))


class JobDetail(JobView):
    result: Annotated[AnyResult, Field(discriminator="kind")] | None = Field(
        description="Null until it has one. A query's answer is in `answers`."
    )

    @classmethod
    def just_accepted(cls, job: Job) -> Self:
        return cls.model_validate({**dict(job), "stages": {}, "failures": [], "result": None})


def location_of(job: Job, request: Request) -> str:
    """A job's address, relative to the request's, as a proxy may serve the API under any path."""
    return posixpath.relpath(f"/v1/jobs/{job.id}", posixpath.dirname(request.url.path))


async def _starter(
    server: TheServer, request: Request, response: Response
) -> Callable[[Job], JobDetail]:
    def started(job: Job) -> JobDetail:
        server.service.engine.start(job)
        response.headers["Location"] = location_of(job, request)
        return JobDetail.just_accepted(job)

    return started


# Sets an accepted job going, and tells the caller where to follow it.
Starter = Annotated[Callable[[Job], JobDetail], Depends(_starter)]


@for_apps.get("/v1/jobs/{job_id}")
def read_job(job_id: str, server: TheServer, caller: Caller, screen: Screen) -> JobDetail:
    """Get a job's state, its progress by stage and its result.

    An app's key sees only the jobs that it started.
    """
    job = ledger.read_job(server.store, job_id)
    if caller.role is not Role.ADMIN and job.owner != caller.id:
        raise NotFoundError(f"there is no job '{job_id}'; it may have expired")
    detail = JobDetail(**dict(job_view(server.store, job)), result=job.result)
    if isinstance(job.result, Answers):
        answers = job.result.answers
        detail.result = Answers(
            answers=[
                screen.answer(server.signer.with_id(it, job)) if isinstance(it, Answer) else it
                for it in answers
            ]
        )
    if job.error and caller.role is not Role.ADMIN:
        detail.error = "the query failed; the server's log says why"
    return detail


@for_curators.get("/v1/jobs")
def list_jobs(
    server: TheServer,
    window: Paging,
    kind: Annotated[
        list[str] | None, Query(description="List only jobs of these kinds, such as `train`.")
    ] = None,
) -> Page[JobEntry]:
    """List jobs, newest first.

    A query that was answered within its request leaves no job.
    """
    store, catalogue = server.store, read_catalogue(server.store)

    def views(ids: Sequence[str]) -> list[JobEntry]:
        jobs = ledger.read_jobs(store, list(ids))
        newest_first = sorted(jobs, key=lambda job: job.created_at, reverse=True)
        return [job_entry(store, catalogue, job) for job in newest_first]

    return window.of(job_ids_of_kind(store, *kind or ()), views)


@for_curators.post("/v1/jobs/{job_id}/cancel")
def cancel_job(job_id: str, server: TheServer) -> JobView:
    """Cancel a job. It then changes nothing, and its finished steps are kept for later jobs."""
    return job_view(server.store, ledger.cancel_job(server.store, job_id))


@for_curators.post("/v1/jobs/{job_id}/retry", status_code=202)
def retry_job(job_id: str, server: TheServer, started: Starter) -> JobDetail:
    """Run a failed or cancelled job again, from where it stopped."""
    return started(ledger.reopen_job(server.store, job_id))
