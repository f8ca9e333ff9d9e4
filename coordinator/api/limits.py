"""How often a key may call, and how much a request may send."""

import asyncio
import math
import time
import zlib
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ipaddress import IPv6Address, IPv6Network

from fastapi import Request
from starlette.exceptions import HTTPException
from starlette.types import Message

from viewcone.coordinator.api.errors import too_many

MIB = 2**20
# All bodies in hand together, so that many large uploads at once cannot exhaust memory or disk.
MOST_BYTES_IN_HAND = 512 * MIB
STALLED_AFTER_S = 60
# Once parsed, a tiny JSON value takes thirty times its bytes, so values are counted by their
# commas. A photo in Base64 has none.
MOST_COMMAS = 100_000


class Allowances:
    """A token bucket for each caller, which holds a minute's requests and is dropped when full."""

    def __init__(self, rule: str) -> None:
        self._rule = rule  # a message, with {} for the limit
        # By caller, the requests that are left and the time at which that was counted.
        self._left: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def spend(self, caller: str, per_minute: int | None) -> None:
        now = time.monotonic()
        while self._left and next(iter(self._left.values()))[1] < now - 60:
            self._left.popitem(last=False)
        if per_minute is None:
            return
        left, then = self._left.get(caller, (per_minute, now))
        left = min(per_minute, left + (now - then) * per_minute / 60)
        if left < 1:
            raise too_many(self._rule.format(per_minute), math.ceil((1 - left) * 60 / per_minute))
        self._left[caller] = left - 1, now
        self._left.move_to_end(caller)


def client_of(request: Request) -> str:
    """The client's address, as a trusted proxy tells it.

    An IPv6 client counts as its whole /64 network, as it can pick any address in that.
    """
    host = request.client.host if request.client else ""
    with suppress(ValueError):
        address = IPv6Address(host)
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))
    return host


class Intake:
    """Unpacks and counts bodies as they stream in, whatever their Content-Length says."""

    def __init__(self) -> None:
        self._in_hand = 0

    @contextmanager
    def limited(self, request: Request, limit: int) -> Iterator[Request]:
        too_large = f"the request is over this route's limit of {limit // MIB} MiB"
        if int(request.headers.get("content-length", 0)) > limit:
            raise HTTPException(413, too_large)
        is_multipart = request.headers.get("content-type", "").lower().startswith("multipart/")
        unpack, received, commas, is_whole = _unpacker(request), 0, 0, False

        async def receive() -> Message:
            nonlocal received, commas, is_whole
            try:
                async with asyncio.timeout(None if is_whole else STALLED_AFTER_S):
                    message = await request.receive()
            except TimeoutError:
                raise HTTPException(408, f"the upload stalled for {STALLED_AFTER_S} s") from None
            is_whole = not message.get("more_body")
            if message["type"] != "http.request":
                return message
            chunk = unpack(message.get("body", b""), limit - received + 1, is_whole)
            received += len(chunk)
            self._in_hand += len(chunk)
            commas += 0 if is_multipart else chunk.count(b",")
            if received > limit:
                raise HTTPException(413, too_large)
            if commas > MOST_COMMAS:
                raise HTTPException(413, f"the request has over {MOST_COMMAS:,} values")
            if chunk and self._in_hand > MOST_BYTES_IN_HAND:
                raise too_many("too many large uploads are under way", 5)
            return {**message, "body": chunk}

        try:
            yield Request(request.scope, receive)
        finally:
            self._in_hand -= received


def _unpacker(request: Request) -> Callable[[bytes, int, bool], bytes]:
    """A function that unpacks a piece of the body into at most `most` bytes.

    Google's Java client sends its bodies in gzip.
    """
    encoding = request.headers.get("content-encoding", "").strip().lower()
    if encoding in ("", "identity"):
        return lambda piece, most, is_last: piece
    if encoding not in ("gzip", "x-gzip"):
        raise HTTPException(415, "a body's Content-Encoding can only be gzip")
    stream = zlib.decompressobj(wbits=31)

    def unpack(piece: bytes, most: int, is_last: bool) -> bytes:
        try:
            data = stream.decompress(piece, most)
        except zlib.error:
            raise HTTPException(400, "the body is not gzip, as Content-Encoding says") from None
        if stream.unused_data or (is_last and not stream.eof and len(data) < most):
            raise HTTPException(400, "the body is not one whole gzip stream")
        return data

    return unpack
