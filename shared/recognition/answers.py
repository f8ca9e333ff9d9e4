"""An answer, as people and programs receive it."""

from pydantic import BaseModel


class Candidate(BaseModel):
    landmark: str
    score: float
    landmark_id: str
    own_id: str | None = None


class Answer(BaseModel):
    photo: str
    landmark: str | None  # None: unknown
    confidence: float
    candidates: list[Candidate]
    model: str
    landmark_id: str | None = None
    own_id: str | None = None
    fields: dict[str, str] = {}
    context: str  # what the photo's position and heading did
