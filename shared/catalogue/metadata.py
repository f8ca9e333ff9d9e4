"""The catalogue, as the recogniser asks about it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.publishing import plain_language
from viewcone.shared.context.geodesy import Position
from viewcone.shared.photos.regions import Region
from viewcone.shared.recognizer.answers import Reference
from viewcone.shared.recognizer.metadata import LandmarkInfo

MOST_UNPLACED = 1000


@dataclass(frozen=True)
class CatalogueMetadata:
    catalogue: Catalogue

    def landmark(self, id_: str) -> LandmarkInfo | None:
        if not (now := self.catalogue.successor(id_)):
            return None
        language = plain_language(self.catalogue, now)
        return LandmarkInfo(now.id, now.name, now.own_id, now.place, now.fields, language)

    def has_photo(self, id_: str) -> bool:
        return not self.catalogue.whole.has_left(id_)

    def reference(self, id_: str) -> Reference | None:
        if not (photo := self.catalogue.photos.get(id_)):
            return None
        details = photo.details
        return Reference(
            id=photo.id,
            own_id=details.own_id,
            source=photo.source,
            author=details.author,
            licence=details.licence,
            source_page=details.source_page,
            showable=details.showable,
        )

    def learnt_as(self, id_: str) -> Iterator[str]:
        return self.catalogue.lineage(id_)

    def parts(self, id_: str) -> list[tuple[str, Region]]:
        return self.catalogue.parts_of(id_)

    def around(self, position: Position, margin_m: float) -> Iterator[str]:
        return self._learnt(each.id for each in self.catalogue.landmarks_around(position, margin_m))

    def unplaced(self) -> Iterator[str] | None:
        ids = self.catalogue.unplaced_ids()
        return self._learnt(ids) if len(ids) <= MOST_UNPLACED else None

    def in_scope(self) -> Iterator[str] | None:
        if not self.catalogue.scope:
            return None
        return self._learnt(landmark.id for landmark in self.catalogue.live_landmarks())

    def _learnt(self, live: Iterable[str]) -> Iterator[str]:
        return (learnt for id_ in live for learnt in self.catalogue.lineage(id_))
