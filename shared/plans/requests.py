"""What the engine asks of a kind of job: a `Request` that gives a `Plan`, which gives a `Result`.

`pipelines/kinds.py` lists the kinds.
"""

from abc import abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar, Literal, Self, get_args

from pydantic import BaseModel

from viewcone.shared.catalogue.erasures import Erased
from viewcone.shared.errors import Failure
from viewcone.shared.graph import Step, in_build_order
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.store.scope import Scope
from viewcone.shared.store.store import Store
from viewcone.shared.stored_names import WithStoredNames

Queue = Literal["ingest", "train", "recognize"]
QUEUES: tuple[Queue, ...] = get_args(Queue)


class Result(BaseModel):
    kind: str

    @abstractmethod
    def failed_photos(self) -> list[Failure]: ...

    @abstractmethod
    def cleared(self, erased: Erased) -> Self:
        """A copy with nothing left of these photos."""

    @property
    def error(self) -> str | None:
        """Why the job counts as failed. It then keeps its request, and can be retried."""
        return None

    @property
    def went_well(self) -> bool:
        return not self.failed_photos()


class Report(Result):
    """A result that says nothing of single photos, but for those that failed."""

    failures: list[Failure] = []

    def failed_photos(self) -> list[Failure]:
        return self.failures

    def cleared(self, erased: Erased) -> Self:
        return self.model_copy(update={"failures": list(map(erased.failure, self.failures))})


@dataclass(frozen=True)
class Plan:
    """A job's steps, and what it does once they are built. `conclude` may run twice."""

    goals: Sequence[Step[Any]]
    conclude: Callable[[StepContext], Result]
    # Whether concluding changes the catalogue or the models, under `StepContext.commit`.
    commits: bool = False

    @cached_property
    def steps(self) -> dict[str, Step[Any]]:
        return {step.key: step for step in in_build_order(self.goals)}


class Request(WithStoredNames):
    queue: ClassVar[Queue]
    kind: str
    scope: Scope = ()  # all that it may see and change of the catalogue
    # The photos that the job goes on without.
    failures: list[Failure] = []

    @abstractmethod
    def plan(self, store: Store, job_id: str, asked_at: datetime) -> Plan:
        """It must give the same steps in any process. Reclaim keeps what they have built."""

    def needed_photos(self, store: Store) -> Collection[str]:
        """Reclaim keeps these while the job is unfinished, as it does the two below."""
        return ()

    def needed_models(self) -> Collection[str]:
        return ()

    def needed_snapshots(self) -> Collection[str]:
        return ()

    def without(self, photo: str) -> Self | None:
        """What to do instead if a step cannot use this photo. With None, the job fails."""
        return None

    def paths_of(self, photos: Collection[str]) -> set[str]:
        """The paths by which it knows these photos."""
        return set()

    def cleared(self, erased: Erased) -> Self:
        """A copy with nothing left of these photos but their ids."""
        return self.model_copy(update={"failures": list(map(erased.failure, self.failures))})
