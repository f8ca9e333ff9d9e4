"""The queries that a server has in hand: it bounds them, waits for them, and clears them away."""

import asyncio
import logging
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

from anyio import CancelScope
from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from viewcone.coordinator.actions.keys import Key, Role
from viewcone.coordinator.actions.recognition import QueryOptions, submit_recognition
from viewcone.coordinator.api.errors import too_many
from viewcone.coordinator.api.kept_queries import keep_answer, keep_query
from viewcone.coordinator.api.metrics import Metrics
from viewcone.coordinator.api.watchdog import StoreWatchdog
from viewcone.coordinator.service import Service
from viewcone.shared.errors import (
    ConflictError,
    Failure,
    NotFoundError,
    UnavailableError,
    ViewconeError,
)
from viewcone.shared.feedback.answer_ids import Signer
from viewcone.shared.feedback.counts import AnswerCounter
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import Job
from viewcone.shared.photos.sources import Source
from viewcone.shared.pipelines.recognize import Answers
from viewcone.shared.recognizer.answers import Answer
from viewcone.shared.store.checksum import LostObjectError

log = logging.getLogger(__name__)

# The engine reports the end of most jobs. The open jobs are listed this often to find the rest.
LOOK_INTERVAL_S = 0.5
LONGEST_RETRY_S = 30


@dataclass
class Ticket:
    job: Job
    caller: Key | None
    session: str | None = None  # of a live view
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    accepted_at: float = field(default_factory=time.monotonic)
    # The caller was given the job's id, so its record must stay.
    handed_over: bool = False

    def outcome(self) -> Answer | Failure:
        if isinstance(self.job.result, Answers):
            return self.job.result.answers[0]
        if self.job.error:
            raise ViewconeError(f"the query failed: {self.job.error}")
        raise ConflictError("the query was cancelled before it was answered")


class QueryQueue:
    def __init__(
        self,
        service: Service,
        metrics: Metrics,
        watchdog: StoreWatchdog,
        counter: AnswerCounter,
        signer: Signer,
    ) -> None:
        self._service, self._store, self._metrics = service, service.store, metrics
        self._watchdog, self._counter, self._signer = watchdog, counter, signer
        self._open: dict[str, Ticket] = {}
        # Queries that nobody waits for, but which an outage has kept in the store.
        self._unwanted: set[str] = set()
        # With no workers, a query holds threads here until its turn comes, even if it was dropped.
        self._in_engine: set[str] = set()
        self._without_job = 0
        self._latencies_s: deque[float] = deque([0], maxlen=16)
        self._ended: asyncio.Queue[str] = asyncio.Queue()
        self._next_look = 0.0

    def require_room(self, photos: int) -> None:
        in_hand = len(self._open.keys() | self._in_engine) + self._without_job
        if in_hand and in_hand + photos > self._service.settings.queue_limit:
            self._metrics.queries.labels("shed").inc(photos)
            # Behind a full queue, a query's latency is the time that the queue takes to empty.
            pause_s = min(math.floor(max(self._latencies_s)) + 1, LONGEST_RETRY_S)
            raise too_many("the queue is full", pause_s)

    @contextmanager
    def place(self) -> Iterator[None]:
        """Take up a place in the queue for an app's photo that is decoded but not recognised."""
        self.require_room(1)
        self._without_job += 1
        try:
            yield
        finally:
            self._without_job -= 1

    @asynccontextmanager
    async def holding(
        self,
        photos: Sequence[tuple[Source, QueryOptions]],
        caller: Key | None,
        session: str | None = None,
    ) -> AsyncIterator[list[Ticket]]:
        """Start a job for each photo. Afterwards, delete the jobs that were not handed over.

        With no caller, the queries are the server's own, and are neither kept nor counted.
        """
        self.require_room(len(photos))
        tickets: list[Ticket] = []
        self._without_job += len(photos)
        try:
            for source, options in photos:
                job = await self._watchdog.run(
                    self._accept, source, options, caller, if_late=self._disown
                )
                tickets.append(Ticket(job, caller, session))
                self._open[job.id] = tickets[-1]
                self._without_job -= 1
                await self._start(job)
            yield tickets
        finally:
            self._without_job -= len(photos) - len(tickets)
            with CancelScope(shield=True):
                for ticket in tickets:
                    if not ticket.handed_over:
                        await self._forget(ticket.job.id)

    async def wait(self, request: Request, tickets: Sequence[Ticket], patience_s: float) -> None:
        """Wait until all have ended or the time is up. Raises if the caller hangs up first."""

        async def all_ended() -> None:
            for ticket in tickets:
                await ticket.ended.wait()

        # The body has been read, so all that can still arrive is the news of a disconnection.
        hang_up = asyncio.ensure_future(request.receive())
        rivals = [hang_up, asyncio.ensure_future(all_ended())]
        if tickets:  # handing them to a silent broker may have taken some of the time
            patience_s -= time.monotonic() - tickets[0].accepted_at
        try:
            await asyncio.wait(rivals, timeout=patience_s, return_when=asyncio.FIRST_COMPLETED)
            if hang_up.done():
                raise HTTPException(499, "the caller gave up")
        finally:
            for rival in rivals:
                rival.cancel()

    async def watch(self) -> None:
        """Settle each ticket as its job ends, for as long as the server runs."""
        report = partial(self._report, asyncio.get_running_loop())
        with self._service.engine.hearing_of_ends(report):
            while True:
                try:
                    for job_id in await self._next_ended():
                        await self._settle(job_id)
                    for job_id in list(self._unwanted):
                        await asyncio.to_thread(ledger.forget_job, self._store, job_id)
                        self._unwanted.discard(job_id)
                except ViewconeError as error:
                    log.warning("%s", error)
                    await asyncio.sleep(LOOK_INTERVAL_S)

    def _accept(self, source: Source, options: QueryOptions, caller: Key | None) -> Job:
        owner, scope = (caller.id, caller.scope) if caller else (None, ())
        job = submit_recognition(self._store.within(scope), [source], options, owner=owner)
        if caller and (folder := self._service.settings.keep_queries):
            keep_query(folder, job, source, options.tags, caller)
        return job

    async def _start(self, job: Job) -> None:
        if self._service.is_embedded:
            self._service.engine.start(job)
            self._in_engine.add(job.id)
        else:
            await run_in_threadpool(self._service.engine.start, job)

    def _disown(self, job: Job) -> None:
        self._unwanted.add(job.id)

    def _report(self, loop: asyncio.AbstractEventLoop, job_id: str) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(self._in_engine.discard, job_id)
            loop.call_soon_threadsafe(self._ended.put_nowait, job_id)

    async def _next_ended(self) -> set[str]:
        if (patience_s := self._next_look - time.monotonic()) > 0:
            with suppress(TimeoutError):
                async with asyncio.timeout(patience_s):
                    return {await self._ended.get()}
        if ended := set(self._open):
            ended.difference_update(await asyncio.to_thread(ledger.open_job_ids, self._store))
        self._next_look = time.monotonic() + LOOK_INTERVAL_S
        return ended

    async def _settle(self, job_id: str) -> None:
        if not (ticket := self._open.get(job_id)):
            return
        with suppress(NotFoundError, LostObjectError):
            ticket.job = await asyncio.to_thread(ledger.read_job, self._store, job_id)
        if self._open.pop(job_id, None):
            self._latencies_s.append(time.monotonic() - ticket.accepted_at)
            match ticket.job.result:
                case Answers(answers=[Answer() as answer]):
                    if ticket.caller:
                        await self._record(ticket, ticket.caller, answer)
                case _:
                    if ticket.job.error:
                        log.warning("query %s failed: %s", job_id, ticket.job.error)
                    self._metrics.queries.labels("failed").inc()
            ticket.ended.set()

    async def _record(self, ticket: Ticket, caller: Key, answer: Answer) -> None:
        job, session = ticket.job, ticket.session and (caller.id, ticket.session)
        self._metrics.count_answer(answer.landmark is None, self._latencies_s[-1])
        if caller.role is Role.APP:  # a curator who tries things out is no visitor
            self._counter.count_answer(job.created_at.timestamp(), answer, caller.scope, session)
        if folder := self._service.settings.keep_queries:
            await asyncio.to_thread(keep_answer, folder, job, self._signer.with_id(answer, job))

    async def _forget(self, job_id: str) -> None:
        if self._open.pop(job_id, None):
            self._metrics.queries.labels("dropped").inc()
        try:
            await self._watchdog.run(ledger.forget_job, self._store, job_id)
        except UnavailableError:
            self._unwanted.add(job_id)
