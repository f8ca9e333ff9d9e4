"""The one way in which accepted jobs are set going."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

from viewcone.shared.catalogue.erasures import watch_erasures
from viewcone.shared.jobs.records import Job
from viewcone.shared.plans.requests import Queue
from viewcone.shared.settings import Settings
from viewcone.shared.store.store import Store


class Engine(Protocol):
    def start(self, job: Job, after_crash: bool = False) -> None:
        """Get an accepted job going, and return at once. Starting it twice is harmless."""

    def hearing_of_ends(self, listener: Callable[[str], object]) -> AbstractContextManager[None]:
        """Call `listener` on another thread as each job ends. It may miss some, so poll as well."""

    def is_served(self, queue: Queue) -> bool:
        """Whether a worker takes from this queue. Raises `UnavailableError` in an outage."""

    def hindrance(self, job: Job) -> str | None:
        """Why a started job is not moving. Raises `UnavailableError` in an outage."""

    def close(self) -> None: ...


def open_engine(settings: Settings, store: Store) -> Engine:
    """Celery if there is a broker, else a local pool. An unreachable broker is an error."""
    watch_erasures(store)  # whatever starts jobs may live long, as a server does
    if settings.broker:
        from viewcone.workers.cluster import ClusterEngine

        return ClusterEngine(settings, store)
    from viewcone.workers.local import LocalEngine

    return LocalEngine(settings, store)
