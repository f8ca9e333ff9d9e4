"""A job's record."""

import secrets
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, SerializeAsAny, ValidationInfo, field_validator

from viewcone.shared.errors import NewerFormatError
from viewcone.shared.plans.requests import Queue, Request, Result


class State(StrEnum):
    OPEN = "open"
    # Changing the catalogue or the published model: too late to cancel.
    CONCLUDING = "concluding"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class StageProgress(BaseModel):
    done: int = 0
    total: int


class Progress(BaseModel):
    """Steps by stage, in order. Work that earlier jobs left in the store is not counted."""

    stages: dict[str, StageProgress] = {}


class Job(BaseModel):
    id: str
    kind: str
    queue: Queue
    summary: str
    owner: str | None = None  # the id of the key that asked, over HTTP
    scope: str = ""  # the id of that key's scope
    state: State = State.OPEN
    created_at: datetime
    ended_at: datetime | None = None
    # Dropped once no retry can need it, as it may hold positions.
    request: SerializeAsAny[Request] | None = None
    result: SerializeAsAny[Result] | None = None
    error: str | None = None
    progress: Progress = Progress()
    retries: int = 0
    # Raised by whatever outdates work in hand: a retry, a changed request, an erasure.
    revision: int = 0
    # By photo id, the paths that the job may give for it. None before format 2.
    paths: dict[str, list[str]] | None = None

    @field_validator("request", "result", mode="before")
    @classmethod
    def _of_its_kind(cls, value: Any, info: ValidationInfo) -> Any:
        from viewcone.shared.pipelines.kinds import KINDS  # most commands read no job

        if value and (kind := info.data["kind"]) not in KINDS:
            raise NewerFormatError(f"a newer release of Viewcone made a job of the kind '{kind}'")
        return value and KINDS[kind][info.field_name == "result"].model_validate(value)

    def revised(self, **changes: object) -> "Job":
        return self.model_copy(update=changes | {"revision": self.revision + 1})

    @property
    def has_ended(self) -> bool:
        return self.state not in (State.OPEN, State.CONCLUDING)

    @property
    def went_well(self) -> bool:
        return self.state is State.DONE and self.result is not None and self.result.went_well


def new_job_id() -> str:
    return job_id_at(datetime.now(UTC))


def job_id_at(now: datetime) -> str:
    """Sorts by time, to the millisecond."""
    return f"{now:%y%m%d-%H%M%S}-{now.microsecond // 1000:03}{secrets.token_hex(5)[1:]}"
