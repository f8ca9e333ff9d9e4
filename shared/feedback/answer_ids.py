"""An answer's id holds what feedback needs to know, under a signature. Nothing is stored for it."""

import hmac
import secrets
import time
from contextlib import suppress
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter

from viewcone.shared.errors import NotFoundError
from viewcone.shared.jobs.records import Job
from viewcone.shared.recognizer.answers import Answer
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.store import Store, record_bytes

DAY_S = 86_400
LIFETIME_DAYS = 7
ON_A_PHONE = "phone"  # stands for the photo of an answer that a pack gave
NO_SUCH_ANSWER = "this key was given no answer with that id"


class Asked(NamedTuple):
    """One query, and what the model made of it."""

    job: str
    at: int  # seconds since the epoch
    photo: str  # the start of its id
    model: str
    candidate: str  # the id of the first one, if there was any
    per_mille: int  # its confidence
    is_named: int

    @property
    def has_expired(self) -> bool:
        return self.at < time.time() - LIFETIME_DAYS * DAY_S


def asked_in(job: Job, answer: Answer) -> Asked:
    return Asked(
        job=job.id,
        at=int(job.created_at.timestamp()),
        photo=next(iter(job.paths or {}), "")[:16],
        model=answer.model,
        candidate=answer.candidates[0].landmark_id if answer.candidates else "",
        per_mille=round(1000 * answer.confidence),
        is_named=int(answer.landmark is not None),
    )


class Secret(BaseModel):
    hex: str


_ASKED = TypeAdapter(Asked)


class Signer:
    """All servers of a store share its secret."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.refresh()

    def refresh(self) -> None:
        while True:
            with suppress(LostObjectError):
                self._secret = bytes.fromhex(self._store.load(keys.SIGNING, Secret).hex)
                return
            fresh = record_bytes(Secret(hex=secrets.token_hex(32)))
            self._store.backend.put_if(keys.SIGNING, fresh, None)

    def with_id(self, answer: Answer, job: Job) -> Answer:
        """The answer of a job that a key asked for, with an id that only that key can use."""
        if not job.owner:
            return answer
        return answer.model_copy(update={"id": self.id_of(asked_in(job, answer), job.owner)})

    def id_of(self, asked: Asked, key_id: str) -> str:
        return self._signed(".".join(map(str, asked)), key_id)

    def verified(self, answer_id: str, key_id: str) -> Asked | None:
        """What the id holds, however old it is, or None if it was not signed for this key."""
        text = answer_id.rpartition(".")[0]
        is_signed = answer_id.isascii() and hmac.compare_digest(
            answer_id, self._signed(text, key_id)
        )
        return _ASKED.validate_python(text.split(".")) if is_signed else None

    def read(self, answer_id: str, key_id: str) -> Asked:
        """Like `verified`, but it raises unless the answer still takes feedback."""
        if not (asked := self.verified(answer_id, key_id)):
            raise NotFoundError(NO_SUCH_ANSWER)
        if asked.has_expired:
            raise NotFoundError(
                f"that answer has expired: it takes feedback for {LIFETIME_DAYS} days"
            )
        return asked

    def _signed(self, text: str, key_id: str) -> str:
        signature = hmac.digest(self._secret, f"{key_id} {text}".encode(), "sha256")
        return f"{text}.{signature[:16].hex()}"
