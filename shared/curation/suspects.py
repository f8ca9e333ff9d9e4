"""What an audit finds. Ids only: names and positions come from the catalogue when it is shown."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True, slots=True)
class Link:
    """A reference photo that another one matches."""

    photo: str
    support: float  # the weighted number of features that agree


@dataclass(frozen=True, slots=True)
class CrossCheck:
    """What the recogniser makes of one reference photo, given all the others."""

    links: list[Link]  # best first
    things: list[Link]  # photos that only have the same thing in them
    shown: dict[str, float]  # the landmarks that it names, with their probabilities


class Reason(StrEnum):
    MISFILED = "matches another landmark"
    THING = "shares a thing with other landmarks"
    FAR_AWAY = "taken far away"
    ISOLATED = "matches nothing"


class PairReason(StrEnum):
    DUPLICATES = "look like duplicates"
    OVERLAP = "overlap"


@dataclass(frozen=True, slots=True)
class Suspect:
    photo: str
    landmark: str | None  # None: a negative
    reason: Reason
    suggested: str | None
    evidence: tuple[Link, ...]


@dataclass(frozen=True, slots=True)
class SuspectPair:
    landmark: str  # the one with fewer photos
    other: str
    reason: PairReason
    share: float  # of the first one's photos that match the other's
    evidence: tuple[tuple[str, str], ...]  # a photo of each

    @property
    def key(self) -> str:
        return "+".join(sorted((self.landmark, self.other)))
