"""A request that is sent again with its `Idempotency-Key` gets the first one's reply."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from fastapi import Request, Response

from viewcone.shared.catalogue.erasures import on_erasure

LIFETIME_S = 600
MOST_KEPT = 1000


@dataclass
class _Attempt:
    began: float = field(default_factory=time.monotonic)
    running: asyncio.Lock = field(default_factory=asyncio.Lock)
    reply: Response | None = None  # an error is not kept, as it changed nothing


class Replays:
    def __init__(self) -> None:
        self._attempts: dict[tuple[str, ...], _Attempt] = {}
        on_erasure(self._attempts.clear)  # a reply may name photos

    async def once(
        self, request: Request, caller: str, handle: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if not (given := request.headers.get("idempotency-key")):
            return await handle(request)
        for later, (key, it) in enumerate(reversed(list(self._attempts.items()))):
            if later >= MOST_KEPT or it.began < time.monotonic() - LIFETIME_S:
                self._attempts.pop(key, None)
        key = caller, request.method, request.url.path, given
        attempt = self._attempts.setdefault(key, _Attempt())
        async with attempt.running:
            if not attempt.reply:
                attempt.reply = await handle(request)
            else:
                async for _ in request.stream():  # a browser hears nothing until it has sent all
                    pass
            return attempt.reply
