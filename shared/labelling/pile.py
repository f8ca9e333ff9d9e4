"""A photo of a pile, before it is labelled and after."""

from dataclasses import dataclass
from typing import Literal

from viewcone.shared.photos.tags import NO_TAGS, Tags


@dataclass(frozen=True, slots=True)
class PilePhoto:
    id: str
    source: str
    tags: Tags = NO_TAGS  # these beat the file's own


@dataclass(frozen=True, slots=True)
class Proposal:
    photo: str  # its path
    id: str
    # Shared by the photos of one place, and 1 for the largest. None: it matches no other photo.
    group: int | None = None
    landmark: str | None = None
    landmark_id: str | None = None
    confidence: float = 0
    basis: Literal["model", "position"] | None = None
