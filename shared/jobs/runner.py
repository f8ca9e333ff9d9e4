"""The two things that a worker does for a job. Either may be repeated, or cut short, at any time.

`advance` returns the steps that can be built now, or concludes the job when none is left.
`run_step` builds one of them. Both raise `UnavailableError` in an outage, to be called again.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from viewcone.shared.catalogue.erasures import on_erasure
from viewcone.shared.errors import NewerFormatError, NotFoundError, UnavailableError, ViewconeError
from viewcone.shared.jobs import ledger, progress
from viewcone.shared.jobs.attempts import CrashesError
from viewcone.shared.jobs.plans import plan_of
from viewcone.shared.jobs.records import Job, State
from viewcone.shared.jobs.step_context import StepContext, UnusablePhotoError
from viewcone.shared.jobs.steps import Plan, ready_steps
from viewcone.shared.store.changing import Seen
from viewcone.shared.store.seal import LostObjectError
from viewcone.shared.store.store import Store
from viewcone.shared.training.setting_aside import set_aside

log = logging.getLogger(__name__)

REMEMBERED_PLANS = 4


@dataclass(frozen=True)
class OpenJob:
    seen: Seen[Job]
    plan: Plan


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
        missing = job.plan.missing_steps(store)
        if job.plan.goals:
            progress.note_missing(store, job_id, (step.stage for step in missing))
        if missing:
            return [step.key for step in ready_steps(missing)]
        with _consequences(store, job.seen, job.plan):
            _conclude(StepContext(store, job_id, after_crash), job, announce)
            break
    _remembered.pop((store.id, job_id), None)
    return []


def run_step(store: Store, job_id: str, key: str, after_crash: bool = False) -> None:
    job = _open_job(store, job_id)
    if not job or key not in job.plan.steps or store.has(key):
        return
    step, context = job.plan.steps[key], StepContext(store, job_id, after_crash)
    with _consequences(store, job.seen, job.plan):
        with nullcontext() if step.decodes_photos else context.attempt(key):
            context.build(step)
        progress.note_step(store, job_id, step.stage)
        log.info("job %s: built %s", job_id, key)


def _conclude(context: StepContext, job: OpenJob, announce: Callable[[], object]) -> None:
    store, job_id = context.store, context.job_id
    if job.plan.commits and ledger.change_open_job(store, job_id, _concluding).has_ended:
        return
    # A plan without steps decodes its photos here, and counts crashes against each of them.
    with context.attempt("conclusion") if job.plan.commits else nullcontext():
        result = job.plan.conclude(context)
    # Failed, it keeps its request, so that a retry can read those files again.
    incomplete = result.kind == "ingest" and result.failures
    error = "some files did not go in" if incomplete else None
    log.info("job %s: %s", job_id, ledger.end_job(store, job.seen, result, error, announce).state)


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
    if seen.record.has_ended:
        ledger.tidy(store, seen.record)
        return None
    with _consequences(store, seen, None):
        return OpenJob(seen, plan_of(seen.record))
    return None


@contextmanager
def _consequences(store: Store, seen: Seen[Job], plan: Plan | None) -> Iterator[None]:
    """Turn what went wrong into a change in the store, from which the job then goes on or ends."""
    job_id = seen.record.id
    try:
        yield
    except (UnavailableError, NewerFormatError):
        raise
    except UnusablePhotoError as error:
        if not set_aside(store, job_id, error):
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
