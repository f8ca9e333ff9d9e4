"""A MediaWiki client that names itself, sends one request at a time, and waits when it is told to.

mwclient does not wait out a 429, and Pywikibot needs a user's configuration files.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import version
from itertools import count
from time import sleep
from typing import Any
from urllib.parse import urlsplit

import requests
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from viewcone.shared.errors import BadInputError, NotFoundError, UnavailableError

ATTEMPTS = 6
FIRST_WAIT_S, LONGEST_WAIT_S, TIMEOUT_S = 1, 900, 60
MOST_BYTES = 32 * 2**20
_CONTACT = re.compile(r"[!-~]+@[!-~]+\.[!-~]+|https?://[!-~]+")
_BUSY = {"maxlag", "ratelimited"}  # the API's own ways to ask for patience


class RefusedError(NotFoundError):
    """The API refused one request, such as one for an item that does not exist."""

    def __init__(self, error: Mapping[str, Any]) -> None:
        super().__init__(f"the wiki answered: {error.get('info') or error.get('code')}")
        self.error = error


class WikiClient:
    def __init__(self, contact: str, on_wait: Callable[[str], None]) -> None:
        if not _CONTACT.fullmatch(contact):
            raise BadInputError("the contact must be an e-mail address or a web address")
        self._on_wait, self._session = on_wait, requests.Session()
        agent = f"Viewcone/{version('viewcone')} ({contact}) requests/{requests.__version__}"
        self._session.headers["User-Agent"] = agent

    def call(self, api: str, **parameters: object) -> dict[str, Any]:
        data = self.download(api, {"format": "json", "formatversion": 2, **parameters})
        try:
            reply = dict(json.loads(data))
        except (ValueError, TypeError):
            raise BadInputError(f"{api} is not a MediaWiki's api.php") from None
        if "error" in reply:
            raise RefusedError(reply["error"])
        return reply

    def query(self, api: str, **parameters: object) -> Iterator[dict[str, Any]]:
        """Each page of the result. The next is asked for only when it is needed."""
        # Wikidata's items are read without maxlag. There it includes the query service's lag, which
        # is meant to slow down edits and can outlast all our attempts.
        parameters |= {"action": "query", "maxlag": 5}
        position: dict[str, Any] | None = {}
        while position is not None:
            reply = self.call(api, **parameters, **position)
            yield reply.get("query", {})
            position = reply.get("continue")

    def download(self, url: str, parameters: Mapping[str, Any] | None = None) -> bytes:
        """The whole body. NotFoundError is about this address, and other errors about the host."""
        host, attempts = urlsplit(url).netloc, count(1)
        while True:
            wait_s = FIRST_WAIT_S * 2 ** ((attempt := next(attempts)) - 1)
            try:
                with self._session.get(
                    url, params=parameters, timeout=TIMEOUT_S, stream=True
                ) as reply:
                    cause = reply.headers.get("MediaWiki-API-Error", "")
                    if cause not in _BUSY and reply.status_code not in (429, 500, 502, 503, 504):
                        return _body(reply, host)
                    if reply.status_code == 500 and attempt == ATTEMPTS and not parameters:
                        # A file whose thumbnail cannot be made must not stop every run.
                        return _body(reply, host)
                    cause = f"is busy ({cause or reply.status_code})"
                    wait_s = _asked_wait_s(reply) or wait_s
            except (ValueError, requests.TooManyRedirects):
                raise NotFoundError(f"{url} is not an address that can be fetched") from None
            except requests.RequestException as error:
                cause = f"did not answer in full ({type(error).__name__})"
            if attempt == ATTEMPTS or wait_s > LONGEST_WAIT_S:
                raise UnavailableError(f"{host} {cause}: run the command again later to go on")
            self._on_wait(f"{host} {cause}. Waiting {wait_s:.0f} s.")
            sleep(wait_s)


def _asked_wait_s(reply: requests.Response) -> float:
    try:
        return Retry().parse_retry_after(reply.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0


def _body(reply: requests.Response, host: str) -> bytes:
    if reply.status_code in (401, 403):
        raise UnavailableError(f"{host} refuses this client ({reply.status_code}): check --contact")
    if not reply.ok:
        raise NotFoundError(f"{reply.url.partition('?')[0]} answered {reply.status_code}")
    body = bytearray()
    for chunk in reply.iter_content(2**16):
        body += chunk
        if len(body) > MOST_BYTES:
            raise NotFoundError(f"{host} sent over {MOST_BYTES // 2**20} MiB for one file")
    return bytes(body)
