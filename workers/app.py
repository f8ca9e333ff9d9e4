"""The Celery app and its two tasks. Flower finds it as `-A viewcone.workers.app`."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import kombu
from celery import Celery, Task, chord

from viewcone.shared.errors import NewerFormatError, UnavailableError
from viewcone.shared.jobs.kinds import QUEUES, Queue
from viewcone.shared.settings import Settings, read_settings
from viewcone.shared.store.store import Store
from viewcone.workers.liveness import SOCKET_TIMEOUT_S, Liveness
from viewcone.workers.process import store_of

# Raise this when a task's arguments change, or the steps that a job's record stands for.
PROTOCOL = 1
ADVANCE, BUILD = "viewcone.advance", "viewcone.build"

TASK_OPTIONS = {
    "bind": True,
    "autoretry_for": (UnavailableError,),
    "retry_backoff": True,
    "retry_backoff_max": 8,
    "max_retries": None,
}


def celery_app(settings: Settings) -> Celery:
    url = settings.broker.get_secret_value() if settings.broker else None
    timeouts = {"socket_timeout": SOCKET_TIMEOUT_S, "socket_connect_timeout": SOCKET_TIMEOUT_S}
    celery = Celery("viewcone", broker=url, backend=url, set_as_current=False)
    celery.conf.update(
        accept_content=["json"],
        # Flower lists these even if it starts before any worker.
        task_queues=[kombu.Queue(name, kombu.Exchange(name), name) for name in QUEUES],
        task_default_queue="recognize",
        # A process takes a task only when it is free, and a crash puts the task back.
        worker_prefetch_multiplier=1,
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        # Results only count a chord's members: what a task did is in the store.
        task_ignore_result=True,
        result_expires=24 * 3600,
        redis_socket_timeout=SOCKET_TIMEOUT_S,
        redis_socket_connect_timeout=SOCKET_TIMEOUT_S,
        broker_transport_options=timeouts,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        # The reconciler sends whatever could not be sent.
        task_publish_retry=False,
        worker_send_task_events=True,
        worker_proc_alive_timeout=60,
        worker_hijack_root_logger=False,
    )
    return celery


def message(celery: Celery, task: str, job_id: str, queue: Queue, **arguments: object) -> Any:
    """A task's signature. It holds ids and keys only, as Flower shows all of it."""
    arguments |= {"job_id": job_id, "queue": queue, "protocol": PROTOCOL}
    options = {"queue": queue, "headers": {"job": job_id}, "ignore_result": True}
    return celery.signature(task, kwargs=arguments, immutable=True, **options)


app = celery_app(read_settings())


@app.task(name=ADVANCE, **TASK_OPTIONS)
def advance(task: Task, job_id: str, queue: Queue, after_crash: bool = False, **rest: Any) -> None:
    """Fan the job's next steps out in a chord that comes back here, or conclude the job."""
    from viewcone.shared.jobs import runner

    after_crash = after_crash or _was_put_back(task)
    with _working_on(job_id, rest["protocol"]) as (store, liveness):
        wave = runner.advance(store, job_id, after_crash, partial(liveness.tell_of_end, job_id))
        if wave and (liveness.is_first_to_send(job_id, wave) or after_crash):
            steps = [
                message(app, BUILD, job_id, queue, key=key, after_crash=after_crash) for key in wave
            ]
            with liveness.reaching():
                chord(steps, message(app, ADVANCE, job_id, queue), app=app).apply_async()


@app.task(name=BUILD, **TASK_OPTIONS)
def build(task: Task, job_id: str, key: str, after_crash: bool = False, **rest: Any) -> None:
    """Build one step."""
    from viewcone.shared.jobs import runner

    with _working_on(job_id, rest["protocol"]) as (store, _):
        runner.run_step(store, job_id, key, after_crash or _was_put_back(task))


def _was_put_back(task: Task) -> bool:
    return bool(task.request.delivery_info.get("redelivered"))


@contextmanager
def _working_on(job_id: str, protocol: int) -> Iterator[tuple[Store, Liveness]]:
    if protocol > PROTOCOL:
        raise NewerFormatError(
            f"job {job_id} comes from a newer release of Viewcone: upgrade this worker"
        )
    store, liveness = _connections()
    with liveness.working_on(job_id):
        yield store, liveness


@cache
def _connections() -> tuple[Store, Liveness]:
    settings = read_settings()
    store = store_of(settings)
    return store, Liveness(settings, store.id)
