"""HTTP to an S3 server: patient with a slow link or a busy server, but not with silence."""

import logging
from typing import Any

import urllib3

CONNECTIONS = 16
# Four uploads at once over 1 Mbit/s.
SLOWEST_BYTES_PER_S = 30_000
# What socket buffers and a tunnel may hold of a body that looks sent.
BUFFERED_BYTES = 8 << 20

RETRIES = urllib3.Retry(
    total=None,
    # One retry replaces a kept connection that has died.
    connect=1,
    read=1,
    other=1,
    # A server that asks to slow down is given about five seconds.
    status=5,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=0.15,
    backoff_jitter=0.1,
    respect_retry_after_header=False,
    raise_on_status=False,
)

# urllib3 warns of each retry with its URL, and a signed URL is as good as a password.
logging.getLogger("urllib3.connectionpool").setLevel(logging.ERROR)


class Connections(urllib3.PoolManager):
    """A try ends after `silence_s` with no progress, plus the time that its body may take."""

    def __init__(self, silence_s: float) -> None:
        super().__init__(maxsize=CONNECTIONS, retries=RETRIES)
        self._silence_s = silence_s

    def urlopen(  # type: ignore[override]
        self, method: str, url: str, body: bytes | None = None, **options: Any
    ) -> urllib3.BaseHTTPResponse:
        data = memoryview(body or b"")
        # urllib3 gives each piece of a body one timeout, however steadily it is moving.
        pieces = [data[at : at + BUFFERED_BYTES] for at in range(0, len(data), BUFFERED_BYTES)]
        if pieces:
            options["headers"] = {**options.get("headers", {}), "Content-Length": str(len(data))}
        options["timeout"] = self._silence_s + min(len(data), BUFFERED_BYTES) / SLOWEST_BYTES_PER_S
        options["preload_content"] = True  # so that a reply which breaks off is asked for again
        # A signature holds for one host only, so a redirect is an error.
        return super().urlopen(method, url, redirect=False, body=pieces or None, **options)
