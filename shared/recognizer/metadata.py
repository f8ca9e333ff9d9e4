"""What is known today of the landmarks and photos that a model learnt."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from pydantic import BaseModel

from viewcone.shared.context.geodesy import Position
from viewcone.shared.context.place import Place
from viewcone.shared.photos.regions import Region
from viewcone.shared.recognizer.answers import Candidate, Reference
from viewcone.shared.recognizer.languages import translated


@dataclass(frozen=True)
class LandmarkInfo:
    id: str
    name: str
    own_id: str | None = None
    place: Place | None = None
    fields: dict[str, str] = field(default_factory=dict)
    language: str | None = None  # of its name and its plain fields

    def in_language(self, wanted: Sequence[str]) -> tuple[str, dict[str, str]]:
        """Its name and its fields."""
        return translated(self.name, self.fields, wanted, self.language)

    def as_candidate(self, score: float) -> Candidate:
        return Candidate(
            landmark=self.name,
            score=round(score, 4),
            landmark_id=self.id,
            own_id=self.own_id,
            latitude=self.place.latitude if self.place else None,
            longitude=self.place.longitude if self.place else None,
        )


class Metadata(Protocol):
    """Every id is one that a model may have learnt."""

    def landmark(self, id_: str) -> LandmarkInfo | None:
        """The one that answers for it: None if it was removed, and another if it was merged."""

    def has_photo(self, id_: str) -> bool: ...

    def reference(self, id_: str) -> Reference | None: ...

    def learnt_as(self, id_: str) -> Iterable[str]:
        """The ids that a live landmark answers for."""

    def parts(self, id_: str) -> Sequence[tuple[str, Region]]:
        """A live landmark's parts, each with the photo that it is drawn on."""

    def around(self, position: Position, margin_m: float) -> Iterable[str]:
        """At least the landmarks whose surroundings come within the margin."""

    def unplaced(self) -> Iterable[str] | None:
        """The landmarks that have no position, or None if they are too many to list."""

    def in_scope(self) -> Iterable[str] | None:
        """The only landmarks that may be named, or None for all."""


class FixedMetadata(BaseModel):
    landmarks: dict[str, LandmarkInfo]
    references: dict[str, Reference]

    def landmark(self, id_: str) -> LandmarkInfo | None:
        return self.landmarks.get(id_)

    def has_photo(self, id_: str) -> bool:
        return id_ in self.references

    def reference(self, id_: str) -> Reference | None:
        return self.references.get(id_)

    def learnt_as(self, id_: str) -> list[str]:
        return [learnt for learnt, landmark in self.landmarks.items() if landmark.id == id_]

    def parts(self, id_: str) -> Sequence[tuple[str, Region]]:
        return []

    def around(self, position: Position, margin_m: float) -> list[str]:
        return [id_ for id_, landmark in self.landmarks.items() if landmark.place]

    def in_scope(self) -> list[str] | None:
        return None

    def unplaced(self) -> list[str]:
        return [id_ for id_, landmark in self.landmarks.items() if not landmark.place]
