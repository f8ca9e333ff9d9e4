"""What every method is given for a query, and what it gives back."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from viewcone.shared.catalogue.records import Catalogue, Landmark
from viewcone.shared.context.place import Place
from viewcone.shared.models.manifest import Snapshot
from viewcone.shared.photos.tags import Tags
from viewcone.shared.recognizer.answers import Explanation

CANDIDATES = 5


class Standing:
    """A model's landmarks as the catalogue has them today: renamed, merged, placed or removed."""

    def __init__(self, trained: Snapshot, catalogue: Catalogue) -> None:
        self.trained, self.catalogue = trained, catalogue
        # In the model's order. None for one that was removed; merged ones repeat.
        self.landmarks: list[Landmark | None] = list(map(catalogue.successor, trained.landmarks))
        self.places: list[Place | None] = [
            landmark.place if landmark else None for landmark in self.landmarks
        ]


@dataclass(frozen=True)
class Asked:
    strictness: float = 1.0  # a factor on the model's own bar for naming a landmark
    explain: bool = False


USUAL = Asked()


@dataclass(frozen=True)
class Finding:
    landmark: Landmark
    score: float
    reference: str | None = None  # the id of its photo that matched best
    matches: int = 0
    outline: np.ndarray | None = None  # (corners, 2) in shares of the query's width and height


@dataclass(frozen=True)
class Verdict:
    findings: list[Finding]  # best first
    named: bool  # whether the first is the answer
    context: str
    explanation: Explanation | None = None


class Recogniser(Protocol):
    def judge(
        self, photo: bytes, tags: Tags, standing: Standing, asked: Asked = USUAL
    ) -> Verdict: ...
