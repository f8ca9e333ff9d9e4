"""What each kind of job is asked to do, and what it gives back."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from shared.catalogue.admission import Failure, IngestReport, Offer
from shared.catalogue.records import NO_TAGS
from shared.context.tags import Tags
from shared.models.manifest import Design
from shared.recognition.answers import Answer

Queue = Literal["ingest", "train", "recognize"]


class IngestRequest(BaseModel):
    kind: Literal["ingest"] = "ingest"
    offers: list[Offer]
    # The offered photos that the catalogue lacked. Only these are read.
    new_photos: list[str]
    restore: bool = False
    # What the client found before the job began.
    passed_over: int = 0
    failures: list[Failure] = []


class TrainRequest(BaseModel):
    kind: Literal["train"] = "train"
    design: Design
    revision: int
    publish: bool = True
    # Photos that turned out to be unusable, and are no longer in the design.
    failures: list[Failure] = []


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


class TrainReport(BaseModel):
    kind: Literal["train"] = "train"
    model: str
    landmarks: int
    photos: int
    published: bool
    failures: list[Failure] = []


class Answers(BaseModel):
    kind: Literal["recognize"] = "recognize"
    answers: list[Answer | Failure]

    @property
    def failures(self) -> list[Failure]:
        return [answer for answer in self.answers if isinstance(answer, Failure)]


Request = Annotated[IngestRequest | TrainRequest | RecognizeRequest, Field(discriminator="kind")]
Result = Annotated[IngestReport | TrainReport | Answers, Field(discriminator="kind")]
