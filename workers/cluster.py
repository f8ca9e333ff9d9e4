"""Handing jobs to Celery workers."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, suppress

from viewcone.shared.errors import UnavailableError
from viewcone.shared.jobs.records import Job
from viewcone.shared.plans.requests import Queue
from viewcone.shared.settings import Settings
from viewcone.shared.store.store import Store
from viewcone.workers.app import ADVANCE, PROBE, celery_app, message
from viewcone.workers.broker import queue_name
from viewcone.workers.liveness import Liveness


class ClusterEngine:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.liveness = Liveness(settings, store.id)
        self.liveness.ping()
        self._celery, self._store_id = celery_app(settings), store.id

    def start(self, job: Job, after_crash: bool = False) -> None:
        # The job is accepted already. If Redis is away, the reconciler will find it.
        with suppress(UnavailableError), self.liveness.reaching():
            self.liveness.touch(job.id)
            queue = queue_name(job.queue, self._store_id)
            message(self._celery, ADVANCE, job.id, queue, after_crash=after_crash).apply_async()

    def probe(self, nodes: Iterable[str]) -> None:
        """Give each of these nodes a task that shows it to be alive, unless one is waiting."""
        for queue in (queue_name(node, self._store_id) for node in nodes):
            if not self.liveness.renew_queue(queue):
                with self.liveness.reaching():
                    self._celery.send_task(PROBE, queue=queue, ignore_result=True)
                self.liveness.renew_queue(queue)

    def hearing_of_ends(self, listener: Callable[[str], object]) -> AbstractContextManager[None]:
        return self.liveness.hearing_of_ends(listener)

    def is_served(self, queue: Queue) -> bool:
        return self.liveness.is_served(queue)

    def hindrance(self, job: Job) -> str | None:
        if self.is_served(job.queue):
            return None
        return f"no worker serves the '{job.queue}' queue: start one with `viewcone worker`"

    def close(self) -> None:
        self._celery.close()
