"""`viewcone.Client`: asking a server that `viewcone serve` runs."""

import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

import urllib3

from viewcone.shared.errors import (
    BadInputError,
    ConflictError,
    NotFoundError,
    UnavailableError,
    UnreadablePhotoError,
    ViewconeError,
)
from viewcone.shared.feedback.replies import (
    Decision,
    FieldReport,
    Illustrated,
    InboxItem,
    Nearby,
    Receipt,
    ReviewReport,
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
_LONGEST_PAGE = 1000


class Client:
    """Threads may share a client. `timeout` is the most seconds for a call, retries included."""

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
        language: str | None = None,
        strictness: float | None = None,
        only: str | None = None,
    ) -> Answer:
        """The tags given here override the photo's own, and `context=False` ignores both."""
        deadline, source = time.monotonic() + self._timeout, source_of(photo)
        tags = given_tags(latitude, longitude, accuracy, heading).over(source.tags)
        given = {
            "latitude": tags.latitude,
            "longitude": tags.longitude,
            "accuracy": tags.accuracy_m,
            "heading": tags.heading,
            "language": language,
            "strictness": strictness,
            "only": only,
        }
        given |= {"context": context, "wait": min(self._timeout / 2, _LONGEST_WAIT_S)}
        fields = _form(**given)
        with source.opened() as data:
            fields["photo"] = "photo", data  # its path is nothing that the server needs
            reply = self._call("POST", "/v1/recognize", deadline, fields=fields)
            if "state" in reply:
                reply = self._result(reply["id"], deadline)
            if "error" in reply:
                raise UnreadablePhotoError(reply["error"])
        return Answer.model_validate(reply | {"photo": source.name})

    def landmarks(
        self, *, language: str | None = None, only: str | None = None
    ) -> list[Illustrated]:
        """Every landmark that this key sees, sorted by name. `only` is FIELD=VALUE."""
        found, offset = [], 0
        while offset is not None:
            asked = _form(language=language, only=only, offset=offset, limit=_LONGEST_PAGE)
            page = self._call("GET", "/v1/landmarks", fields=asked)
            found += [Illustrated(**it) for it in page["items"]]
            offset = page["next_offset"]
        return found

    def landmark(self, reference: str, *, language: str | None = None) -> Illustrated:
        """Get a landmark by its id, its own id or its name."""
        path = f"/v1/landmarks/{quote(reference, safe='')}"
        return Illustrated(**self._call("GET", path, fields=_form(language=language)))

    def nearby(
        self,
        latitude: float,
        longitude: float,
        *,
        radius: float | None = None,
        limit: int | None = None,
        language: str | None = None,
        only: str | None = None,
    ) -> list[Nearby]:
        """The landmarks around a position, nearest first. The radius is in metres."""
        asked = _form(
            latitude=latitude,
            longitude=longitude,
            radius=radius,
            limit=limit,
            language=language,
            only=only,
        )
        return [
            Nearby(**it) for it in self._call("POST", "/v1/landmarks:nearby", json=asked)["items"]
        ]

    def feedback(
        self,
        answer_id: str | None,
        *,
        right: bool,
        landmark: str | None = None,
        photo: PhotoInput | None = None,
        latitude: float | None = None,
        longitude: float | None = None,
        accuracy: float | None = None,
        heading: float | None = None,
    ) -> Receipt:
        """Say whether an answer was right. `landmark` is what the photo really shows.

        The server keeps `photo` for a curator, with no metadata but the position given here.
        """
        path = f"{_path_of(answer_id)}/feedback"
        fields = _form(right=right, landmark=landmark, latitude=latitude, longitude=longitude)
        fields |= _form(accuracy=accuracy, heading=heading)
        if photo is not None:
            with source_of(photo).opened() as data:
                fields["photo"] = "photo", data
        return Receipt(**self._call("POST", path, fields=fields))

    def erase_answer(self, answer_id: str | None) -> None:
        """Erase what was kept of one of this key's answers, even a photo that was accepted."""
        self._call("DELETE", _path_of(answer_id))

    def inbox(self) -> list[InboxItem]:
        """The visitors' photos that wait for review, most useful first.

        This method and those below it need an administrator's key.
        """
        page = self._call("GET", "/v1/inbox", fields=_form(limit=_LONGEST_PAGE))
        return [InboxItem(**it) for it in page["items"]]

    def inbox_thumbnail(self, photo_id: str) -> bytes:
        return self._call("GET", f"/v1/inbox/{quote(photo_id, safe='')}/thumbnail")

    def review(
        self, photos: str | Sequence[str], decision: Decision, *, landmark: str | None = None
    ) -> ReviewReport:
        ids = [photos] if isinstance(photos, str) else list(photos)
        asked = {"photos": ids, "decision": decision, "landmark": landmark}
        return ReviewReport(**self._call("POST", "/v1/inbox:review", json=asked))

    def field_report(self, *, weeks: int | None = None, offset: int = 0) -> FieldReport:
        """How up to 1,000 landmarks have fared with visitors, those most in need first."""
        asked = _form(weeks=weeks, offset=offset, limit=_LONGEST_PAGE)
        return FieldReport(**self._call("GET", "/v1/field", fields=asked))

    def _result(self, job_id: str, deadline: float) -> Any:
        while not (job := self._call("GET", f"/v1/jobs/{job_id}", deadline))["result"]:
            if job["state"] in ("failed", "cancelled"):
                raise ViewconeError(job["error"] or f"job {job_id} was cancelled")
            time.sleep(_POLL_S)
        return job["result"]["answers"][0]

    def _call(self, method: str, path: str, deadline: float | None = None, **content: Any) -> Any:
        deadline = deadline or time.monotonic() + self._timeout
        while (left := deadline - time.monotonic()) > 0:
            try:
                reply = self._http.request(method, self._url + path, timeout=left, **content)
                if reply.status == 200 and reply.headers.get("Content-Type") == "image/jpeg":
                    return reply.data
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


def _path_of(answer_id: str | None) -> str:
    if not answer_id:
        raise BadInputError("this answer has no id: only a server's answers take feedback")
    return f"/v1/answers/{quote(answer_id, safe='')}"


def _form(**given: object) -> dict[str, Any]:
    return {name: str(value) for name, value in given.items() if value is not None}
