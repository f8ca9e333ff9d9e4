"""The Celery app and its messages. Flower finds it as `-A viewcone.workers.app`."""

import os
from typing import Any

from celery import Celery

from viewcone.shared.settings import Settings, read_settings
from viewcone.workers.broker import SOCKET_OPTIONS, SOCKET_TIMEOUT_S, Broker

# Raise this when a task's arguments change, or the steps that a job's record stands for.
PROTOCOL = 2
ADVANCE, BUILD, PROBE = "viewcone.advance", "viewcone.build", "viewcone.probe"

# These CELERY_ variables override the app's own settings, and may be meant for another program.
OVERRIDES = ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND", "LOADER")


def celery_app(settings: Settings) -> Celery:
    broker = Broker.of(settings) if settings.broker else None
    for name in OVERRIDES if broker else ():
        os.environ.pop(f"CELERY_{name}", None)
    url, tls = (broker.url, broker.tls) if broker else (None, {})
    celery = Celery("viewcone", broker=url, backend=url, set_as_current=False)
    celery.conf.update(
        accept_content=["json"],
        broker_use_ssl=tls,
        redis_backend_use_ssl=tls,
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
        broker_transport_options=SOCKET_OPTIONS,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        # The reconciler sends whatever could not be sent.
        task_publish_retry=False,
        worker_send_task_events=True,
        worker_proc_alive_timeout=60,
        worker_hijack_root_logger=False,
    )
    return celery


def message(celery: Celery, task: str, job_id: str, queue: str, **arguments: object) -> Any:
    """A task's signature. It holds ids and keys only, as Flower shows all of it."""
    arguments |= {"job_id": job_id, "queue": queue, "protocol": PROTOCOL}
    options = {"queue": queue, "headers": {"job": job_id}, "ignore_result": True}
    return celery.signature(task, kwargs=arguments, immutable=True, **options)


app = celery_app(read_settings())
