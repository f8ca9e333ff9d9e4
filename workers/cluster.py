"""Handing jobs to Celery workers."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from viewcone.shared.errors import UnavailableError
from viewcone.shared.jobs.kinds import Queue
from viewcone.shared.jobs.records import Job
from viewcone.shared.settings import Settings
from viewcone.shared.store.store import Store
from viewcone.workers.app import ADVANCE, celery_app, message
from viewcone.workers.liveness import Liveness


class ClusterEngine:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.liveness = Liveness(settings, store.id)
        self.liveness.ping()
        self._celery = celery_app(settings)

    def start(self, job: Job, after_crash: bool = False) -> None:
        # The job is accepted already. If Redis is away, the reconciler will find it.
        with suppress(UnavailableError), self.liveness.reaching():
            self.liveness.touch(job.id)
            message(self._celery, ADVANCE, job.id, job.queue, after_crash=after_crash).apply_async()

    def hearing_of_ends(self, listener: Callable[[str], object]) -> AbstractContextManager[None]:
        return self.liveness.hearing_of_ends(listener)

    def is_served(self, queue: Queue) -> bool:
        return self.liveness.is_served(queue)

    def close(self) -> None:
        self._celery.close()
