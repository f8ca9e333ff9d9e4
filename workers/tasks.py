"""The tasks that a node's processes run."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any

from celery import Task, chord, shared_task
from celery.signals import setup_logging

from viewcone.shared.errors import NewerFormatError, UnavailableError
from viewcone.shared.jobs import runner
from viewcone.shared.settings import read_settings
from viewcone.shared.store.store import Store
from viewcone.workers.app import ADVANCE, BUILD, PROBE, PROTOCOL, message
from viewcone.workers.connection import store_of
from viewcone.workers.liveness import Liveness
from viewcone.workers.memory import keep_memory_level
from viewcone.workers.process import log_to_stderr

JOB_TASK = {
    "bind": True,
    "autoretry_for": (UnavailableError,),
    "retry_backoff": True,
    "retry_backoff_max": 8,
    "max_retries": None,
}

setup_logging.connect(lambda **_: log_to_stderr(), weak=False)


@shared_task(name=ADVANCE, **JOB_TASK)
def advance(task: Task, job_id: str, queue: str, after_crash: bool = False, **rest: Any) -> None:
    """Fan the job's next steps out in a chord that comes back here, or conclude the job."""
    app, after_crash = task.app, after_crash or _was_put_back(task)
    with _working_on(task, job_id, rest["protocol"]) as (store, liveness):
        wave = runner.advance(store, job_id, after_crash, partial(liveness.tell_of_end, job_id))
        if wave and (liveness.is_first_to_send(job_id, wave) or after_crash):
            steps = [
                message(app, BUILD, job_id, queue, key=key, after_crash=after_crash) for key in wave
            ]
            with liveness.reaching():
                chord(steps, message(app, ADVANCE, job_id, queue), app=app).apply_async()


@shared_task(name=BUILD, **JOB_TASK)
def build(task: Task, job_id: str, key: str, after_crash: bool = False, **rest: Any) -> None:
    """Build one step."""
    with _working_on(task, job_id, rest["protocol"]) as (store, _):
        runner.run_step(store, job_id, key, after_crash or _was_put_back(task))


@shared_task(name=PROBE, bind=True, send_events=False)
def probe(task: Task) -> None:
    """Only a task that runs shows that a node works, so an idle node is sent this one."""
    with suppress(UnavailableError):
        _liveness(task.app.conf.store_id).announce(task.app.conf.served_queues)


def _was_put_back(task: Task) -> bool:
    return bool(task.request.delivery_info.get("redelivered"))


@contextmanager
def _working_on(task: Task, job_id: str, protocol: int) -> Iterator[tuple[Store, Liveness]]:
    if protocol > PROTOCOL:
        raise NewerFormatError(
            f"job {job_id} comes from a newer release of Viewcone: upgrade this worker"
        )
    liveness = _liveness(task.app.conf.store_id)
    with liveness.working_on(job_id, task.app.conf.served_queues):
        yield _store(), liveness


@cache
def _store() -> Store:
    store = store_of(read_settings())
    keep_memory_level()
    return store


@cache
def _liveness(store_id: str) -> Liveness:
    return Liveness(read_settings(), store_id)
