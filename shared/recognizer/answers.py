"""An answer, as people and programs receive it. It never holds the query's own position."""

from collections.abc import Callable
from typing import Literal, Self

from pydantic import BaseModel

# Corners in the upright photo's own pixels.
Outline = list[tuple[float, float]]
Effect = Literal["not used", "too rough", "nothing nearby", "weighed", "shortlisted"]
Reason = Literal["too dark", "blurred", "nothing nearby", "no match"]

# A candidate with this score is worth offering, though it is not named.
LIKELY = 0.1


class Reference(BaseModel):
    """The catalogue's photo that matched best."""

    id: str
    own_id: str | None = None
    source: str
    author: str | None = None
    licence: str | None = None
    showable: bool = False


class Explanation(BaseModel):
    """What `--explain` draws. Points are shares of their upright photo's width and height."""

    # x and y in the query, then x and y in the reference.
    matches: list[tuple[float, float, float, float]] = []
    # Both ends of each pair of keypoints that voted for the best candidate, strongest first.
    phrases: list[tuple[float, float, float, float]] = []
    # The network's evidence: its patches' matches, likewise, and each candidate's best cosine.
    patches: list[tuple[float, float, float, float]] = []
    cosines: list[float] = []


class Candidate(BaseModel):
    landmark: str
    score: float
    landmark_id: str
    own_id: str | None = None
    # The landmark's place.
    latitude: float | None = None
    longitude: float | None = None
    reference: Reference | None = None
    matches: int = 0  # verified pairs of features, with `reference`
    outline: Outline | None = None


class Suggestion(Candidate):
    """What an "unknown" may have been. Its score is 0 if it was no candidate."""

    nearby: bool


class ContextReport(BaseModel):
    """What the photo's position and heading did."""

    effect: Effect
    # Whether the camera was near the first candidate, and faced it. None where that is not known.
    near: bool | None = None
    facing: bool | None = None
    chosen_over: str | None = None  # the id of the landmark that would else have been first


class Answer(BaseModel):
    id: str | None = None  # what feedback refers to. Only a server gives one
    photo: str
    landmark: str | None  # None: unknown
    confidence: float  # the chance that the first candidate is right
    candidates: list[Candidate]
    visible: list[Candidate] = []  # every landmark that is named in the photo, the answer first
    # These two are of an "unknown".
    reason: Reason | None = None
    suggestions: list[Suggestion] = []
    model: str
    landmark_id: str | None = None
    own_id: str | None = None
    fields: dict[str, str] = {}
    context: str  # `context_report`, in words
    context_report: ContextReport | None = None
    # These three are the named candidate's.
    reference: Reference | None = None
    matches: int = 0
    outline: Outline | None = None
    explanation: Explanation | None = None  # only where it was asked for

    def every_candidate(self) -> list[Candidate]:
        return [*self.candidates, *self.visible, *self.suggestions]

    def screened(self, screen: Callable[[Reference], Reference | None]) -> Self:
        """A copy in which each reference, wherever it stands, is what `screen` leaves of it."""
        answer = self.model_copy(deep=True)
        holders: list[Answer | Candidate] = [answer, *answer.every_candidate()]
        for holder in holders:
            holder.reference = holder.reference and screen(holder.reference)
        return answer
