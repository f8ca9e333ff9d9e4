"""`viewcone.Client`: asking a server that `viewcone serve` runs."""

import time
from typing import Any

import urllib3

from viewcone.shared.errors import (
    BadInputError,
    ConflictError,
    NotFoundError,
    UnavailableError,
    UnreadablePhotoError,
    ViewconeError,
)
from viewcone.shared.photos.sources import PhotoInput, source_of
from viewcone.shared.photos.tags import given_tags
from viewcone.shared.recognizer.answers import Answer

_ERRORS = {
    **dict.fromkeys([400, 401, 403, 413], BadInputError),
    **dict.fromkeys([429, 502, 503, 504], UnavailableError),
    404: NotFoundError,
    409: ConflictError,
}
_BUSY = 429, 503
_POLL_S = 0.25
_LONGEST_WAIT_S = 30


class Client:
    """Threads may share one. `timeout` is the most seconds for an answer, retries included."""

    def __init__(self, url: str, key: str, timeout: float = 120) -> None:
        if not (key.isascii() and key.strip().isprintable()):
            raise BadInputError("the key holds characters that no key has")
        self._url, self._timeout = url.rstrip("/"), timeout
        # It follows no redirect, which could lead the photo elsewhere.
        self._http = urllib3.PoolManager(
            headers={"Authorization": f"Bearer {key.strip()}"}, retries=False, maxsize=8
        )

    def recognize(
        self,
        photo: PhotoInput,
        *,
        latitude: float | None = None,
        longitude: float | None = None,
        accuracy: float | None = None,
        heading: float | None = None,
        context: bool = True,
    ) -> Answer:
        """Given tags beat the photo's own, and `context=False` ignores both."""
        given_tags(latitude, longitude, accuracy, heading)
        deadline, source = time.monotonic() + self._timeout, source_of(photo)
        given = {
            "latitude": latitude,
            "longitude": longitude,
            "accuracy": accuracy,
            "heading": heading,
        }
        given |= {"context": context, "wait": min(self._timeout / 2, _LONGEST_WAIT_S)}
        fields: dict[str, Any] = {name: str(it) for name, it in given.items() if it is not None}
        with source.opened() as data:
            fields["photo"] = "photo", data  # its path is nothing that the server needs
            reply = self._call("POST", "/v1/recognize", deadline, fields)
            if "state" in reply:
                reply = self._result(reply["id"], deadline)
            if "error" in reply:
                raise UnreadablePhotoError(reply["error"])
        return Answer.model_validate(reply | {"photo": source.name})

    def _result(self, job_id: str, deadline: float) -> Any:
        while not (job := self._call("GET", f"/v1/jobs/{job_id}", deadline))["result"]:
            if job["state"] in ("failed", "cancelled"):
                raise ViewconeError(job["error"] or f"job {job_id} was cancelled")
            time.sleep(_POLL_S)
        return job["result"]["answers"][0]

    def _call(
        self, method: str, path: str, deadline: float, fields: dict[str, Any] | None = None
    ) -> Any:
        while (left := deadline - time.monotonic()) > 0:
            try:
                reply = self._http.request(method, self._url + path, fields=fields, timeout=left)
                body = reply.json()
                if reply.status < 300:
                    return body
                message = body["error"]["message"]
            except urllib3.exceptions.HTTPError as error:
                raise UnavailableError(f"{self._url} cannot be reached: {error}") from error
            except (ValueError, LookupError, TypeError):
                message = f"{self._url} gave status {reply.status}, and no reply of Viewcone's"
            if reply.status == 400 and message.startswith("photo: "):
                raise UnreadablePhotoError(message.removeprefix("photo: "))
            pause = reply.headers.get("Retry-After", "")
            if not (reply.status in _BUSY and pause.isdigit() and int(pause) < left):
                raise _ERRORS.get(reply.status, ViewconeError)(message)
            time.sleep(int(pause))
        raise UnavailableError(f"{self._url} gave no answer within {self._timeout:g} s")
