"""What every method is given for a query, and what it gives back."""

from dataclasses import dataclass
from typing import Protocol

from shared.catalogue.records import Catalogue, Landmark
from shared.context.place import Place
from shared.context.tags import Tags
from shared.models.manifest import Snapshot


class Standing:
    """A model's landmarks as the catalogue has them today: renamed, merged, placed or removed."""

    def __init__(self, trained: Snapshot, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        # In the model's order. None for one that was removed; merged ones repeat.
        self.landmarks: list[Landmark | None] = list(map(catalogue.successor, trained.landmarks))
        self.places: list[Place | None] = [
            landmark.place if landmark else None for landmark in self.landmarks
        ]


@dataclass(frozen=True)
class Finding:
    landmark: Landmark
    score: float


@dataclass(frozen=True)
class Verdict:
    findings: list[Finding]  # best first
    named: bool  # whether the first is the answer
    context: str


class Recogniser(Protocol):
    def judge(self, photo: bytes, tags: Tags, standing: Standing) -> Verdict: ...
