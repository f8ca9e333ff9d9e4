"""What the routes share, and what a server does between requests."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from anyio import CapacityLimiter

from coordinator.api.darkroom import Darkroom
from coordinator.api.limits import Allowances, Intake
from coordinator.api.metrics import Metrics
from coordinator.api.queries import QueryQueue
from coordinator.service import Service
from shared.errors import ViewconeError
from shared.jobs import ledger
from shared.jobs.expiry import expire_jobs
from shared.models.registry import REGISTRY
from workers.local import LocalEngine
from workers.reconciler import EXPIRY_INTERVAL_S

log = logging.getLogger(__name__)

ROUND_S = 1.0


class Server:
    def __init__(self, service: Service) -> None:
        self.service, self.store = service, service.store
        self.allowances, self.intake, self.metrics = Allowances(), Intake(), Metrics()
        self.queries = QueryQueue(service, self.metrics)
        self.darkroom = Darkroom(service)
        # Threads of their own, or a page full of new thumbnails would take those of the queries.
        self.darkroom_threads = CapacityLimiter(4)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        duties = [asyncio.create_task(self.queries.watch())]
        if isinstance(engine := self.service.engine, LocalEngine):
            for job in ledger.read_jobs(self.store, ledger.open_job_ids(self.store)):
                engine.start(job, after_crash=True)
            duties.append(asyncio.create_task(self._keep_house(engine)))
        try:
            yield
        finally:
            for duty in duties:
                duty.cancel()
            self.darkroom.close()
            engine.close()

    async def _keep_house(self, engine: LocalEngine) -> None:
        """With no workers, the server loads each new model ahead of queries, and expires jobs."""
        warm, expired_at = None, time.monotonic()
        while True:
            try:
                published = (await asyncio.to_thread(REGISTRY.read, self.store)).published
                if published and published != warm:
                    await asyncio.to_thread(engine.warm_up, published)
                    warm = published
                if time.monotonic() > expired_at + EXPIRY_INTERVAL_S:
                    await asyncio.to_thread(expire_jobs, self.store, self.service.settings)
                    expired_at = time.monotonic()
            except ViewconeError as error:
                log.warning("%s", error)
            await asyncio.sleep(ROUND_S)
