"""An answer, as people and programs receive it. It never holds the query's own position."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field

Effect = Literal["not used", "too rough", "nothing nearby", "weighed", "shortlisted"]
Reason = Literal["too dark", "blurred", "nothing nearby", "no match"]
Segments = list[tuple[float, float, float, float]]

# A candidate with this score is worth offering, though it is not named.
LIKELY = 0.1

OwnId = Annotated[str | None, Field(description="The id that the curator gave it, if any.")]
Latitude = Annotated[float | None, Field(description="Where it stands, in degrees (WGS 84).")]
Longitude = Latitude
Fields = Annotated[
    dict[str, str],
    Field(description="Its fields, in the language asked for. Apps get the published ones."),
]
Matches = Annotated[int, Field(description="How many points the photo shares with `reference`.")]
Outline = Annotated[
    list[tuple[float, float]] | None,
    Field(description="The [x, y] corners of what matched, in the upright photo's pixels."),
]


class Reference(BaseModel):
    """A photo of the catalogue."""

    id: str = Field(description="It can be seen at `/v1/photos/{id}/thumbnail`.")
    own_id: OwnId = None
    source: str = Field(description="The path that it was ingested from. Apps get an empty text.")
    author: str | None = Field(default=None, description="Whom to credit where it is shown.")
    licence: str | None = Field(default=None, description="The terms on which it may be shown.")
    source_page: str | None = Field(default=None, description="What its credit should link to.")
    showable: bool = Field(default=False, description="Whether apps may see it.")


BestMatch = Annotated[
    Reference | None,
    Field(description="The photo that matched best. Apps get it only if it is showable."),
]


class Explanation(BaseModel):
    """What `--explain` draws. Points are shares of their upright photo's width and height."""

    matches: Segments = Field(
        default=[], description="x and y in the query, then in the reference."
    )
    phrases: Segments = Field(
        default=[],
        description="Pairs of keypoints that voted for the best candidate, strongest first.",
    )
    patches: Segments = Field(default=[], description="Like `matches`, for the network's patches.")
    cosines: list[float] = Field(default=[], description="Each candidate's best, by the network.")


class Candidate(BaseModel):
    """A landmark that the photo may show."""

    landmark: str = Field(description="Its name, in the language that was asked for.")
    score: float = Field(description="The chance, from 0 to 1, that the photo shows it.")
    landmark_id: str = Field(description="Its id, which stays when it is renamed.")
    own_id: OwnId = None
    latitude: Latitude = None
    longitude: Longitude = None
    reference: BestMatch = None
    matches: Matches = 0
    outline: Outline = None


class Suggestion(Candidate):
    """What an "unknown" may have been. Its score is 0 if it was no candidate."""

    nearby: bool = Field(description="Whether the camera was near it.")


class Part(BaseModel):
    """A detail of a landmark that is in view, such as a portal or a statue."""

    name: str = Field(description="In the language that was asked for.")
    landmark_id: str = Field(description="The id of the landmark that it belongs to.")
    fields: Fields
    outline: list[tuple[float, float]] = Field(
        description="Its [x, y] corners, in the upright photo's pixels."
    )


class ContextReport(BaseModel):
    """What the photo's position and heading did."""

    effect: Effect = Field(description="Whether they were used, and how.")
    near: bool | None = Field(
        default=None,
        description="Whether the camera was near the first candidate, if that is known.",
    )
    facing: bool | None = Field(default=None, description="Whether it faced it, if that is known.")
    chosen_over: str | None = Field(
        default=None, description="The id of the landmark that would have been first without them."
    )


class Answer(BaseModel):
    """A landmark's name, or "unknown"."""

    id: str | None = Field(
        default=None, description="What feedback refers to. Only a server gives one."
    )
    photo: str = Field(description="The name of the file that was asked about.")
    landmark: str | None = Field(description='The landmark\'s name, or null for "unknown".')
    confidence: float = Field(
        description="The chance, from 0 to 1, that the first candidate is right."
    )
    candidates: list[Candidate] = Field(description="Up to five, the best first, named or not.")
    visible: list[Candidate] = Field(
        default=[], description="Every landmark that is named in the photo, the answer first."
    )
    reason: Reason | None = Field(default=None, description='Why it is "unknown", if it is.')
    suggestions: list[Suggestion] = Field(
        default=[],
        description='For an "unknown": up to five likely landmarks, and then nearby ones.',
    )
    model: str = Field(description="The id of the model that answered.")
    landmark_id: str | None = Field(default=None, description="The named landmark's id.")
    own_id: OwnId = None
    fields: Fields = {}
    context: str = Field(description="`context_report` in English words, for a log.")
    context_report: ContextReport | None = Field(
        default=None, description="What the position and the heading did."
    )
    reference: BestMatch = None
    matches: Matches = 0
    outline: Outline = None
    parts: list[Part] = Field(default=[], description="Those whose place in the photo is sure.")
    homography: list[list[float]] | None = Field(
        default=None,
        description="Where it is sure, three rows that take [x, y, 1] in `reference`, as shares of "
        "its width and height, to the upright photo's pixels.",
    )
    explanation: Explanation | None = Field(
        default=None, description="The evidence, which only `recognize --explain` asks for."
    )

    def every_candidate(self) -> list[Candidate]:
        return [*self.candidates, *self.visible, *self.suggestions]

    def screened(self, screen: Callable[[Reference], Reference | None]) -> Self:
        """A copy in which each reference, wherever it stands, is what `screen` leaves of it."""
        answer = self.model_copy(deep=True)
        holders: list[Answer | Candidate] = [answer, *answer.every_candidate()]
        for holder in holders:
            holder.reference = holder.reference and screen(holder.reference)
        return answer
