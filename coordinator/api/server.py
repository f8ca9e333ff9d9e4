"""What the routes share, and what a server does between requests."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from copy import copy
from functools import partial

from anyio import CapacityLimiter

from viewcone.coordinator.actions.keys import Key
from viewcone.coordinator.actions.space import SpaceGauge
from viewcone.coordinator.api.decoder_pool import DecoderPool
from viewcone.coordinator.api.limits import Allowances, Intake
from viewcone.coordinator.api.metrics import Metrics
from viewcone.coordinator.api.queries import QueryQueue
from viewcone.coordinator.api.readiness import Readiness
from viewcone.coordinator.api.replays import Replays
from viewcone.coordinator.api.watchdog import StoreWatchdog
from viewcone.coordinator.service import Service
from viewcone.shared.errors import ViewconeError
from viewcone.shared.feedback.answer_ids import Signer
from viewcone.shared.feedback.counts import AnswerCounter
from viewcone.shared.feedback.expiry import expire_feedback
from viewcone.shared.feedback.inbox import delete_reviewed
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.expiry import cap_answers
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.store.scope import Scope
from viewcone.shared.upkeep.expiry import expire
from viewcone.shared.upkeep.promises import RENEWAL_S, make_promises
from viewcone.workers.local import LocalEngine
from viewcone.workers.reclaiming import Reclaimer
from viewcone.workers.reconciler import EXPIRY_INTERVAL_S

log = logging.getLogger(__name__)

ROUND_S = 1.0
# A server that is killed loses the counts of at most this long.
SAVE_INTERVAL_S = 10
CAP_INTERVAL_S = 60


class Server:
    def __init__(self, service: Service) -> None:
        self.service, self.store = service, service.store
        self.intake, self.metrics = Intake(), Metrics()
        self._by_key = Allowances("this key may make {:,} requests a minute")
        self._by_address = Allowances("one address may make {:,} requests a minute with this key")
        self._of_feedback = Allowances("this key may make {:,} feedback requests a minute")
        self.signer, self.counter = Signer(self.store), AnswerCounter(self.store)
        self.watchdog = StoreWatchdog(self.store)
        self.replays = Replays()
        self.space = SpaceGauge(self.store)
        self.readiness = Readiness(service, self.watchdog)
        self.queries = QueryQueue(service, self.metrics, self.watchdog, self.counter, self.signer)
        self.decoders = self.whole_decoders = DecoderPool(service)
        # Threads of their own, or a page full of new thumbnails would take those of the queries.
        self.decoder_threads = CapacityLimiter(4)

    def within(self, scope: Scope) -> "Server":
        """This server as a scoped key's routes get it, with its store limited to the scope."""
        view = copy(self)
        view.store, view.decoders = self.store.within(scope), self.decoders.within(scope)
        return view

    def strictness_for(self, key: Key, asked: float | None = None) -> float:
        given = asked, key.strictness, self.service.settings.strictness
        return next(each for each in given if each is not None)

    def allow_request(self, key: Key, address: str) -> None:
        # The address first, so that one client cannot use up what all of an app's share.
        self._by_address.spend(f"{key.id} {address}", key.per_address)
        self._by_key.spend(key.id, key.per_minute)

    def allow_query(self, key: Key) -> None:
        self.queries.require_room(1)

    def allow_feedback(self, key: Key) -> None:
        self._of_feedback.spend(key.id, self.service.settings.feedback_per_minute)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        reclaimer = Reclaimer(self.service.settings, self.store)
        cap = partial(cap_answers, self.store, self.service.settings.keep_answers)
        promise = partial(make_promises, self.store, self.service.settings)
        duties = [
            asyncio.create_task(_repeat(promise, RENEWAL_S)),
            asyncio.create_task(_repeat(cap, CAP_INTERVAL_S)),
            asyncio.create_task(_repeat(partial(delete_reviewed, self.store), CAP_INTERVAL_S)),
            asyncio.create_task(self.queries.watch()),
            asyncio.create_task(_repeat(self._keep_in_step, SAVE_INTERVAL_S)),
            asyncio.create_task(_repeat(partial(expire_feedback, self.store), EXPIRY_INTERVAL_S)),
        ]
        if isinstance(engine := self.service.engine, LocalEngine):
            for job in ledger.read_jobs(self.store, ledger.open_job_ids(self.store)):
                engine.start(job, after_crash=True)
            duties.append(asyncio.create_task(self._keep_house(engine)))
            duties.append(asyncio.create_task(_repeat(reclaimer.look, reclaimer.pause_s)))
        try:
            yield
        finally:
            for duty in duties:
                duty.cancel()
            with suppress(ViewconeError):
                await self.watchdog.run(self.counter.save)
            self.decoders.close()
            reclaimer.close()
            engine.close()

    def _keep_in_step(self) -> None:
        self.counter.save()
        self.signer.refresh()  # another server may have replaced a damaged secret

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
                    await asyncio.to_thread(expire, self.store, self.service.settings)
                    expired_at = time.monotonic()
            except ViewconeError as error:
                log.warning("%s", error)
            await asyncio.sleep(ROUND_S)


async def _repeat(duty: Callable[[], object], interval_s: float) -> None:
    while True:
        try:
            await asyncio.to_thread(duty)
        except ViewconeError as error:
            log.warning("%s", error)
        except Exception:
            log.exception("unexpected failure")
        await asyncio.sleep(interval_s)
