import logging
import re
import socket
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer
import uvicorn

from viewcone.coordinator.actions.keys import Role, add_key, list_keys
from viewcone.coordinator.api.app import create_app
from viewcone.coordinator.cli.job_progress import service_for_jobs
from viewcone.coordinator.cli.output import note
from viewcone.coordinator.service import Service
from viewcone.shared.errors import BadInputError, UnavailableError
from viewcone.shared.settings import Settings
from viewcone.workers.memory import keep_memory_level

SHUTDOWN_S = 5


def command(
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS", help="Listen on this address. 0.0.0.0 lets other machines in."
        ),
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="Listen on this port. 0 picks a free one.")
    ] = 8000,
    tls_cert: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            metavar="FILE",
            help="Serve HTTPS with this PEM certificate.",
        ),
    ] = None,
    tls_key: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            metavar="FILE",
            help="Read the certificate's private key from this file.",
        ),
    ] = None,
) -> None:
    """Run the HTTP API and the web page.

    Every request needs a key. VIEWCONE_API_KEY sets the administrator's; without it, the first
    start makes one and shows it as a link to open.
    """
    if tls_key and not tls_cert:
        raise typer.BadParameter("--tls-key needs --tls-cert")
    with service_for_jobs(create=True) as service, _listening(host, port) as listener:
        _check(service.settings)
        config = uvicorn.Config(
            create_app(service),
            # Uvicorn's own access log would show keys that come as a parameter.
            access_log=False,
            log_config=None,
            ws="none",
            server_header=False,
            forwarded_allow_ips=service.settings.proxies,
            timeout_graceful_shutdown=SHUTDOWN_S,
            ssl_certfile=tls_cert,
            ssl_keyfile=tls_key,
        )
        try:
            config.load()
        except OSError as error:
            raise BadInputError(f"{tls_cert} and its key cannot serve HTTPS: {error}") from None
        logging.basicConfig(format="%(asctime)s %(message)s")
        for package in ("viewcone.coordinator", "viewcone.workers.reclaiming"):
            logging.getLogger(package).setLevel(logging.INFO)
        _announce(service, _address(listener, secure=bool(tls_cert)))
        keep_memory_level()
        uvicorn.Server(config).run([listener])


def _check(settings: Settings) -> None:
    if settings.api_key and not re.fullmatch(r"[!-~]+", settings.api_key.get_secret_value()):
        raise BadInputError("VIEWCONE_API_KEY goes in a header, so it must be ASCII with no spaces")
    if settings.keep_queries:
        settings.keep_queries.mkdir(mode=0o700, parents=True, exist_ok=True)


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0].lower()
        raise UnavailableError(f"cannot listen on {host}, port {port}: {cause}") from None
    # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(listener: socket.socket, secure: bool) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"{'https' if secure else 'http'}://{f'[{host}]' if ':' in host else host}:{port}/"


def _announce(service: Service, address: str) -> None:
    note(f"Viewcone is at {address}", "bold")
    if service.settings.api_key:
        return
    if any(key.role is Role.ADMIN for key in list_keys(service.store)):
        note("If the key is lost, `viewcone keys add NAME --admin` makes another.")
        return
    # After the "#", a key stays in the browser: no request carries it.
    link = f"{address}#key={add_key(service.store, 'first start', Role.ADMIN).secret}"
    if sys.stderr.isatty():
        note("Open this link. It holds the administrator's key, and is shown only once:", "")
        note(link, "bold")
        return
    with tempfile.NamedTemporaryFile("w", prefix="viewcone-link-", delete=False) as private:
        print(link, file=private)
    note(f"This output may be a log, so the link with the administrator's key is in {private.name}")
