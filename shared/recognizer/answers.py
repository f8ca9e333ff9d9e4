"""An answer, as people and programs receive it. It never holds the query's own position."""

from pydantic import BaseModel

# Corners in the upright photo's own pixels.
Outline = list[tuple[float, float]]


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


class Answer(BaseModel):
    photo: str
    landmark: str | None  # None: unknown
    confidence: float  # the chance that the first candidate is right
    candidates: list[Candidate]
    model: str
    landmark_id: str | None = None
    own_id: str | None = None
    fields: dict[str, str] = {}
    context: str  # what the photo's position and heading did
    # These three are the named candidate's.
    reference: Reference | None = None
    matches: int = 0
    outline: Outline | None = None
    explanation: Explanation | None = None  # only where it was asked for
