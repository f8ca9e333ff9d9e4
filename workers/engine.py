"""The one way in which accepted jobs are set going."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

from shared.catalogue.erasures import watch_erasures
from shared.jobs.records import Job
from shared.jobs.requests import Queue
from shared.settings import Settings
from shared.store.store import Store


class Engine(Protocol):
    def start(self, job: Job, after_crash: bool = False) -> None:
        """Get an accepted job going, and return at once. Starting it twice is harmless."""

    def hearing_of_ends(self, listener: Callable[[str], object]) -> AbstractContextManager[None]:
        """Tell the ids of jobs as they end, on another thread. It may miss some: look as well."""

    def is_served(self, queue: Queue) -> bool:
        """Whether a worker takes from this queue. Raises `UnavailableError` in an outage."""

    def close(self) -> None: ...


def open_engine(settings: Settings, store: Store) -> Engine:
    """Celery if there is a broker, else a local pool. An unreachable broker is an error."""
    watch_erasures(store)  # whatever starts jobs may live long, as a server does
    if settings.broker:
        from workers.cluster import ClusterEngine

        return ClusterEngine(settings, store)
    from workers.local import LocalEngine

    return LocalEngine(settings, store)
