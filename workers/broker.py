"""Where Redis is, how its certificate is checked, and what a store's queues are called there."""

import socket
import ssl
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

from viewcone.shared.errors import BadInputError
from viewcone.shared.settings import Settings

SOCKET_TIMEOUT_S = 3
TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
CHECKS = {"required": ssl.CERT_REQUIRED, "none": ssl.CERT_NONE}
# A worker waits for messages in silence, and would never notice that its connection has died.
KEEPALIVE = {
    getattr(socket, name): seconds
    for name, seconds in {"TCP_KEEPIDLE": 5, "TCP_KEEPALIVE": 5, "TCP_KEEPINTVL": 2}.items()
    if hasattr(socket, name)
}
SOCKET_OPTIONS: dict[str, Any] = {
    "socket_timeout": SOCKET_TIMEOUT_S,
    "socket_connect_timeout": SOCKET_TIMEOUT_S,
    "socket_keepalive": True,
    "socket_keepalive_options": KEEPALIVE,
}


@dataclass(frozen=True)
class Broker:
    """VIEWCONE_BROKER, read once: Celery, kombu and redis-py would each read it differently."""

    url: str
    address: str  # without the password
    tls: dict[str, Any]  # empty for redis://

    @classmethod
    def of(cls, settings: Settings) -> Self:
        assert settings.broker
        try:
            parts = urlsplit(settings.broker.get_secret_value())
            if parts.scheme not in ("redis", "rediss") or not parts.hostname or parts.port == 0:
                raise ValueError
            int(parts.path.strip("/") or 0)
        except ValueError:
            raise BadInputError("VIEWCONE_BROKER must look like redis://host:6379/0") from None
        options = dict(parse_qsl(parts.query))
        tls = _take_tls_options(options) if parts.scheme == "rediss" else {}
        if options:
            raise BadInputError(f"VIEWCONE_BROKER: {parts.scheme}:// takes no '{min(options)}'")
        return cls(parts._replace(query="").geturl(), parts.netloc.rpartition("@")[2], tls)


def queue_name(queue: str, store_id: str) -> str:
    """Stores may share a Redis database, and a worker can do nothing for another's job."""
    return f"{queue}.{store_id}"


def _take_tls_options(options: dict[str, str]) -> dict[str, Any]:
    check = options.pop("ssl_cert_reqs", "required").lower().removeprefix("cert_")
    if check not in CHECKS:
        raise BadInputError("VIEWCONE_BROKER: ssl_cert_reqs is 'required' or 'none'")
    files = {name: options.pop(name) for name in TLS_FILES if name in options}
    return {"ssl_cert_reqs": CHECKS[check], **files}
