"""What every method of recognition is given, and what it finds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from viewcone.shared.index.verification import Match
from viewcone.shared.photos.tags import NO_TAGS, Tags
from viewcone.shared.photos.views import Picture, View
from viewcone.shared.recognizer.answers import Candidate, ContextReport, Explanation
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.metadata import LandmarkInfo

CANDIDATES = 5


@dataclass(frozen=True)
class Query:
    photo: bytes
    tags: Tags = NO_TAGS  # these beat the photo's own
    use_context: bool = True
    strictness: float = 1.0  # a factor on the odds that a landmark needs to be named
    explain: bool = False

    @cached_property
    def picture(self) -> Picture:
        return Picture(self.photo)

    @cached_property
    def known_tags(self) -> Tags:
        """All that may be used, the photo's own among them."""
        recorded = self.picture.header.tags
        return self.tags.over(recorded) if self.use_context else NO_TAGS


class Sighting(NamedTuple):
    """How a named landmark's photos matched."""

    landmark: LandmarkInfo
    view: View
    witness: Match  # the match with the photo that the answer gives as its reference
    matches: Sequence[Match]  # best first


class MethodResult(NamedTuple):
    candidates: list[Candidate]  # best first, with outlines in shares of the photo's size
    visible: int  # how many of the first of those are named
    context: str
    context_report: ContextReport
    explanation: Explanation | None = None
    sightings: Sequence[Sighting] = ()


class RecognitionMethod(Protocol):
    def find(self, query: Query, current: CurrentLandmarks) -> MethodResult: ...
