"""Telling a frozen store from a slow one, so that no caller waits for it to time out."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from starlette.concurrency import run_in_threadpool

from viewcone.shared.errors import UnavailableError
from viewcone.shared.store import keys
from viewcone.shared.store.store import Store

T = TypeVar("T")

SUSPICION_S = 0.5
# The store counts as frozen once the smallest of requests has gone unanswered for this long.
SILENCE_S = 3.5


class StoreWatchdog:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._ping: asyncio.Future[None] | None = None
        self._pinged_at = 0.0

    async def run(
        self,
        action: Callable[..., T],
        *arguments: object,
        if_late: Callable[[T], object] = lambda result: None,
    ) -> T:
        """Run this on a thread, for as long as the store shows life.

        A thread cannot be stopped. If it succeeds after it was given up, `if_late` gets its result.
        """
        self._require_life()
        call = asyncio.ensure_future(run_in_threadpool(action, *arguments))
        try:
            while not (await asyncio.wait([call], timeout=SUSPICION_S))[0]:
                self._require_life()
                if not self._ping or self._ping.done():
                    self._pinged_at = time.monotonic()
                    self._ping = asyncio.ensure_future(asyncio.to_thread(self._look))
        except BaseException:
            call.add_done_callback(partial(_hand_over, if_late))
            raise
        return call.result()

    def _require_life(self) -> None:
        if self._ping and not self._ping.done() and time.monotonic() > self._pinged_at + SILENCE_S:
            raise UnavailableError("the store does not answer")

    def _look(self) -> None:
        with suppress(UnavailableError):  # the call itself will report it
            self._store.has(keys.MARKER)


def _hand_over(receiver: Callable[[Any], object], call: asyncio.Future[Any]) -> None:
    if not call.cancelled() and not call.exception():
        receiver(call.result())
