"""What happens to every response: protective headers, a count and a line in the log."""

import logging
import time

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from viewcone.coordinator.api.metrics import Metrics

log = logging.getLogger(__name__)

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' blob:; "
        "object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    # These two let a pack run on several threads.
    "Cross-Origin-Embedder-Policy": "require-corp",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Recording:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, code = time.monotonic(), 500

        async def send_with_headers(message: Message) -> None:
            nonlocal code
            if message["type"] == "http.response.start":
                code, headers = message["status"], MutableHeaders(scope=message)
                # Only the page's own files have a date, by which a browser can check its copy.
                caching = "no-cache" if "last-modified" in headers or code == 304 else "no-store"
                for name, usual in (HEADERS | {"Cache-Control": caching}).items():
                    headers.setdefault(name, usual)
            await send(message)

        try:
            await self._app(scope, receive, send_with_headers)
        finally:
            if scope["type"] == "http":
                self._record(scope, code, time.monotonic() - started)

    def _record(self, scope: Scope, code: int, seconds: float) -> None:
        # The route's pattern, never the address as it was sent: that may hold a key or a position.
        route, method = getattr(scope.get("route"), "path", "") or "other", scope["method"]
        self._metrics.requests.labels(method, route, code).inc()
        if method != "GET" or code >= 500 or code in (401, 403):
            caller = getattr(scope.get("state", {}).get("key"), "id", "-")
            log.info("%s %s %d, %.0f ms, key %s", method, route, code, 1000 * seconds, caller)
