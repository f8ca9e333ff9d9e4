"""What each kind of job is asked to do, and what it gives back."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self, get_args

from pydantic import BaseModel, Field

from viewcone.shared.catalogue.admission import IngestReport, Offer
from viewcone.shared.config import Recipe
from viewcone.shared.curation.outcomes import Comparison, Outcome
from viewcone.shared.curation.suspects import Suspect, SuspectPair
from viewcone.shared.errors import Failure
from viewcone.shared.models.manifest import Design, Snapshot
from viewcone.shared.photos.tags import NO_TAGS, Tags
from viewcone.shared.recognizer.answers import Answer

Queue = Literal["ingest", "train", "recognize"]
QUEUES: tuple[Queue, ...] = get_args(Queue)


class IngestRequest(BaseModel):
    kind: Literal["ingest"] = "ingest"
    offers: list[Offer]
    # The offered photos that the catalogue lacked. Only these are read.
    new_photos: list[str]
    restore: bool = False
    # What the client found before the job began.
    passed_over: int = 0
    failures: list[Failure] = []


class DesignRequest(BaseModel):
    design: Design
    # Photos that turned out to be unusable, and are no longer in the design.
    failures: list[Failure] = []

    @property
    def designs(self) -> list[Design]:
        return [self.design]

    def without(self, photo: str) -> Self:
        return self.model_copy(update={"design": self.design.without({photo})})


class TrainRequest(DesignRequest):
    kind: Literal["train"] = "train"
    revision: int
    publish: bool = True
    # The check set's photos, and the published model that the new one is held against.
    checks: list[str] = []
    baseline: str | None = None


class AuditRequest(DesignRequest):
    kind: Literal["audit"] = "audit"


class HoldoutRequest(BaseModel):
    kind: Literal["holdout"] = "holdout"
    recipe: Recipe
    photos: Snapshot
    folds: list[list[str]]  # the photos that each training goes without
    inseparable: list[str]  # landmarks that have none in any fold
    failures: list[Failure] = []

    @property
    def designs(self) -> list[Design]:
        rests = [self.photos.without(set(fold)) for fold in self.folds]
        return [Design(recipe=self.recipe, frozen=rest, current=rest) for rest in rests]

    def without(self, photo: str) -> Self:
        return self.model_copy(update={"photos": self.photos.without({photo})})


ModelRequest = TrainRequest | AuditRequest | HoldoutRequest


@dataclass(frozen=True, slots=True)
class Query:
    name: str
    key: str | None  # where its bytes are, or None if the client could not read them
    tags: Tags = NO_TAGS  # these beat the file's own
    error: str | None = None


class RecognizeRequest(BaseModel):
    kind: Literal["recognize"] = "recognize"
    # Fixed at the start, so that no job mixes two models.
    model: str
    queries: list[Query]
    use_context: bool = True
    strictness: float = 1.0
    explain: bool = False


class TrainReport(BaseModel):
    kind: Literal["train"] = "train"
    model: str
    landmarks: int
    photos: int
    published: bool
    held_back: bool = False
    check: Comparison | None = None
    failures: list[Failure] = []


class AuditResult(BaseModel):
    kind: Literal["audit"] = "audit"
    photos: int
    suspects: list[Suspect]
    pairs: list[SuspectPair]
    failures: list[Failure] = []


class HoldoutResult(BaseModel):
    kind: Literal["holdout"] = "holdout"
    outcomes: list[Outcome]
    trainings: int
    inseparable: list[str]
    failures: list[Failure] = []


class Answers(BaseModel):
    kind: Literal["recognize"] = "recognize"
    answers: list[Answer | Failure]

    @property
    def failures(self) -> list[Failure]:
        return [answer for answer in self.answers if isinstance(answer, Failure)]


Request = Annotated[IngestRequest | ModelRequest | RecognizeRequest, Field(discriminator="kind")]
Result = Annotated[
    IngestReport | TrainReport | AuditResult | HoldoutResult | Answers, Field(discriminator="kind")
]
