"""The server's replies about landmarks, feedback and the inbox. The Python client reads them."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, Field

from viewcone.shared.recognizer.answers import Fields, Latitude, Longitude, OwnId, Reference

Decision = Literal["reference", "check", "negative", "reject"]
Advice = Literal["add photos", "check its photos"]


class Description(BaseModel):
    """A landmark, as an app may see it."""

    id: str = Field(description="Its id, which stays when it is renamed.")
    name: str = Field(description="In the language that was asked for.")
    own_id: OwnId
    photos: int = Field(description="How many reference photos it has.")
    latitude: Latitude
    longitude: Longitude
    fields: Fields


class Illustrated(Description):
    picture: Reference | None = Field(default=None, description="Its first showable photo, if any.")


class Nearby(Description):
    distance_m: float = Field(description="From the position that was given, in metres.")
    bearing: float = Field(description="Towards it, in degrees clockwise from true north.")


class Receipt(BaseModel):
    counted: bool = Field(description="False if the same feedback came before.")
    photo_kept: bool = Field(description="Whether the photo now waits for a curator.")


class Withdrawal(BaseModel):
    erased: bool = Field(default=True, description="Nothing is left, whether or not any was kept.")


class Opinion(BaseModel):
    landmark: str | None = None  # None: no landmark
    landmark_id: str | None = None


class ModelOpinion(Opinion):
    """Its first candidate when the photo was asked about."""

    model: str
    confidence: float
    named: bool  # False: the answer was "unknown"


class InboxItem(BaseModel):
    id: str  # the photo's
    received_at: datetime
    expires_at: datetime
    bytes: int
    model: ModelOpinion
    visitor: Opinion | None  # None: they only said that the answer was wrong
    agrees: bool
    usefulness: float


class Refusal(BaseModel):
    id: str
    error: str


class ReviewReport(BaseModel):
    reviewed: list[str]
    failures: list[Refusal] = []  # these stay in the inbox
    ingest: str | None = None  # undoing this takes back the references and negatives
    change: str | None = None  # undoing this within ten minutes puts the photos back


class Counts(BaseModel):
    named: int = 0
    confirmed: int = 0  # named, and a visitor said that it was right
    corrected: int = 0  # named, and a visitor said that it was wrong
    missed: int = 0  # not named, and a visitor said that it was this one
    nearby: int = 0  # offered as nearby, when a usable photo was "unknown"
    by_night: int = 0  # offered as nearby for any "unknown", while it was night there


class LandmarkReport(Counts):
    landmark: str
    landmark_id: str
    own_id: str | None
    photos: int
    advice: Advice | None
    weeks: dict[date, Counts]  # by Monday, in UTC


class FieldReport(BaseModel):
    # By week: how many answers were "named", and how many were "unknown" for each reason.
    answers: dict[date, dict[str, int]]
    # By week: how often a visitor said that an "unknown" should be a landmark, and named none.
    wanted: dict[date, int] = {}
    items: list[LandmarkReport]  # those most in need first
    total: int
    next_offset: int | None = None
