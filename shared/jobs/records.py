"""A job's record."""

import secrets
from datetime import UTC, datetime
from enum import StrEnum

from pydantic import BaseModel

from viewcone.shared.jobs.requests import Queue, Request, Result, TrainReport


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
    state: State = State.OPEN
    created_at: datetime
    ended_at: datetime | None = None
    # Dropped once no retry can need it, as it may hold positions.
    request: Request | None = None
    result: Result | None = None
    error: str | None = None
    progress: Progress = Progress()

    @property
    def has_ended(self) -> bool:
        return self.state not in (State.OPEN, State.CONCLUDING)

    @property
    def went_well(self) -> bool:
        if isinstance(self.result, TrainReport) and self.result.held_back:
            return False
        return self.state is State.DONE and not (self.result and self.result.failures)


def new_job_id() -> str:
    """Sorts by time, and cannot be guessed."""
    return f"{datetime.now(UTC):%y%m%d-%H%M%S}-{secrets.token_hex(6)}"
