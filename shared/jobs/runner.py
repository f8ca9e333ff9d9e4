"""The two things that a worker does for a job. Either may be repeated, or cut short, at any time.

`advance` returns the steps that can be built now, or concludes the job when none is left.
`run_step` builds one of them. Both raise `UnavailableError` in an outage, to be called again.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from viewcone.shared.catalogue.erasures import Erased, on_erasure
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import (
    Failure,
    NewerFormatError,
    NotFoundError,
    UnavailableError,
    UnusablePhotoError,
    ViewconeError,
)
from viewcone.shared.jobs import ledger, progress
from viewcone.shared.jobs.erasure import erase_late_arrivals
from viewcone.shared.jobs.records import Job, State
from viewcone.shared.plans.attempts import CrashesError
from viewcone.shared.plans.requests import Plan
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.plans.steps import missing_steps, ready_steps
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.leases import wait_out_leases
from viewcone.shared.store.mutable_record import Commit, RecordVersion
from viewcone.shared.store.store import Store

log = logging.getLogger(__name__)

REMEMBERED_PLANS = 4


@dataclass(frozen=True)
class OpenJob:
    seen: RecordVersion[Job]
    plan: Plan


class _OutdatedError(Exception):
    """The job has ended, or was revised, since this process took it up."""


_remembered: dict[tuple[str, str], OpenJob] = {}
on_erasure(_remembered.clear)


def advance(
    store: Store,
    job_id: str,
    after_crash: bool = False,
    announce: Callable[[], object] = lambda: None,
) -> list[str]:
    """The keys of the next wave of steps. Empty once the job has ended.

    `announce` is called as soon as a result is stored.
    """
    while job := _open_job(store, job_id):
        if not all(key.startswith(keys.JOB_WORK) for key in job.plan.steps):
            wait_out_leases(store)  # or a part that is there now might be on its way out
        missing = missing_steps(store, job.plan.goals)
        if job.plan.goals:
            progress.note_missing(store, job_id, (step.stage for step in missing))
        if missing:
            return [step.key for step in ready_steps(missing)]
        with _handling_failure(store, job.seen, job.plan):
            if _conclude(store, job, after_crash, announce).has_ended:
                break
    _remembered.pop((store.id, job_id), None)
    return []


def run_step(store: Store, job_id: str, key: str, after_crash: bool = False) -> None:
    job = _open_job(store, job_id)
    if not job or key not in job.plan.steps or store.has(key):
        return
    step, context = job.plan.steps[key], StepContext(store, job_id, after_crash)
    with _handling_failure(store, job.seen, job.plan):
        with nullcontext() if step.decodes_photos else context.attempt(key):
            step.run(context)
        progress.note_step(store, job_id, step.stage)
        log.info("job %s: built %s", job_id, key)


def _conclude(store: Store, job: OpenJob, after_crash: bool, announce: Callable[[], object]) -> Job:
    record = job.seen.record

    def confirm() -> None:
        now = next(ledger.read_jobs(store, [record.id]), None)
        if not now or now.state is not State.CONCLUDING or now.revision != record.revision:
            raise _OutdatedError

    context = StepContext(
        store, record.id, after_crash, Commit(f"{record.id}/{record.retries}", confirm)
    )
    if job.plan.commits:
        ledger.change_open_job(store, record.id, _concluding)
        confirm()
    # A plan without steps decodes its photos here, and counts crashes against each of them.
    with context.attempt("conclusion") if job.plan.commits else nullcontext():
        result = job.plan.conclude(context)
    if job.plan.goals:  # a slow step may have written after an erasure's sweep
        result = result.cleared(Erased(context.erased()))
    if record.request and (photos := record.request.needed_photos(store)):
        erase_late_arrivals(store, record.id, photos)
    ended = ledger.end_job(store, job.seen, result, result.error, announce)
    log.info("job %s: %s", record.id, ended.state)
    return ended


def _concluding(job: Job) -> Job:
    return job.model_copy(update={"state": State.CONCLUDING})


def _open_job(store: Store, job_id: str) -> OpenJob | None:
    known = _remembered.pop((store.id, job_id), None)
    if not (known and ledger.is_unchanged(store, known.seen)):
        known = _planned(store, job_id)
    if known:
        _remembered[store.id, job_id] = known
        for oldest in list(_remembered)[:-REMEMBERED_PLANS]:
            _remembered.pop(oldest, None)
    return known


def _planned(store: Store, job_id: str) -> OpenJob | None:
    try:
        seen = ledger.look_up(store, job_id)
    except NotFoundError:
        return None  # forgotten, as a query is whose caller has given up
    except LostObjectError as error:
        log.warning("job %s: %s", job_id, error)
        return None
    job = seen.record
    if job.has_ended or not job.request:
        ledger.tidy(store, job)
        return None
    with _handling_failure(store, seen, None):
        return OpenJob(seen, job.request.plan(store, job.id, job.created_at))
    return None


@contextmanager
def _handling_failure(store: Store, seen: RecordVersion[Job], plan: Plan | None) -> Iterator[None]:
    """Turn what went wrong into a change in the store, from which the job then goes on or ends."""
    job_id = seen.record.id
    try:
        yield
    except (UnavailableError, NewerFormatError):
        raise
    except _OutdatedError:
        pass
    except UnusablePhotoError as error:
        if not _set_aside(store, job_id, error):
            ledger.end_job(store, seen, error=f"photo {error.photo}: {error}")
    except CrashesError:
        ledger.end_job(store, seen, error="a step kept crashing its process: is memory short?")
    except ViewconeError as error:
        if plan and isinstance(error, LostObjectError) and error.key in plan.steps:
            log.warning("job %s: %s is lost, and will be built again", job_id, error.key)
        else:
            ledger.end_job(store, seen, error=str(error))
    except Exception as error:
        log.exception("job %s: unexpected failure", job_id)
        ledger.end_job(store, seen, error=f"unexpected {type(error).__name__}: {error}")


def _set_aside(store: Store, job_id: str, error: UnusablePhotoError) -> bool:
    """Go on without the photo, if the job is of a kind that can."""

    def edit(job: Job) -> Job:
        if not (job.request and (rest := job.request.without(error.photo))):
            return job
        photo, paths = read_catalogue(store).photos.get(error.photo), dict(job.paths or {})
        if photo and photo.id in job.request.needed_photos(store):
            rest.failures = [*rest.failures, Failure(photo.source, str(error))]
            paths[photo.id] = [*paths.get(photo.id, []), photo.source]
        return job.revised(request=rest, paths=paths)

    job = ledger.change_open_job(store, job_id, edit)
    return job.has_ended or bool(job.request and job.request.without(error.photo))
