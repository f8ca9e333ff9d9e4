"""The catalogue: one record that holds every landmark and every reference photo."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from pydantic import BaseModel

from viewcone.shared.context.place import Place
from viewcone.shared.names import UNKNOWN_FOLDER
from viewcone.shared.photos.tags import NO_TAGS, Tags
from viewcone.shared.store import keys
from viewcone.shared.store.mutable_record import MutableRecord


@dataclass(frozen=True, slots=True)
class LandmarkCorrection:
    """An ingest gave a landmark an own id, or brought it back. Kept so that it can be undone."""

    job: str
    own_id_before: str | None
    own_id_after: str | None
    was_removed: bool = False


@dataclass(frozen=True, slots=True)
class Landmark:
    id: str
    name: str
    own_id: str | None = None
    # Folders by these names still belong here, after a rename.
    former_names: tuple[str, ...] = ()
    # As a person gave it. It wins over what the photos' tags suggest.
    position: tuple[float, float] | None = None
    place: Place | None = None
    fields: dict[str, str] = field(default_factory=dict)
    added_by: str | None = None  # the ingest job
    # A removed or merged landmark stays on record, for old models and repeated ingests.
    removed: bool = False
    merged_into: str | None = None
    # Removed with the ingest that added it. Only old models know of it: its name is free again.
    undone: bool = False
    corrections: tuple[LandmarkCorrection, ...] = ()

    @property
    def is_live(self) -> bool:
        return not self.removed and self.merged_into is None


@dataclass(frozen=True, slots=True)
class Details:
    """What people say about a photo, as opposed to what the file says."""

    landmark: str | None = None  # None: a negative, which shows no landmark
    tags: Tags = NO_TAGS
    own_id: str | None = None
    author: str | None = None
    licence: str | None = None
    showable: bool = False


@dataclass(frozen=True, slots=True)
class Correction:
    """An ingest's change to a photo that was already in, kept so that it can be undone."""

    job: str
    before: Details | None  # None: the photo had been removed
    after: Details
    filed_under: str | None = None  # as it was before


@dataclass(frozen=True, slots=True)
class Photo:
    id: str
    source: str  # the path it was ingested from
    details: Details
    added_by: str  # the ingest job
    # The label that it came with. If `details` has another, a person moved it.
    filed_under: str | None = None
    recorded: Tags = NO_TAGS
    taken_at: datetime | None = None
    camera: str | None = None
    fingerprint: str | None = None  # near-copies have nearly the same
    corrections: tuple[Correction, ...] = ()

    @property
    def landmark(self) -> str | None:
        return self.details.landmark

    @property
    def tags(self) -> Tags:
        return self.details.tags.over(self.recorded)


@dataclass(frozen=True, slots=True)
class Trace:
    """What people may call a photo by, once it is out of the catalogue."""

    source: str | None = None
    own_id: str | None = None
    author: str | None = None

    @classmethod
    def of(cls, photo: Photo) -> Self:
        return cls(photo.source, photo.details.own_id, photo.details.author)


class Catalogue(BaseModel):
    revision: int = 0
    landmarks: dict[str, Landmark] = {}
    photos: dict[str, Photo] = {}
    # The check set: photos that new models are tried on, and that none is trained on.
    checks: dict[str, Photo] = {}
    # A repeated ingest leaves these out.
    removed_photos: frozenset[str] = frozenset()
    erased_photos: frozenset[str] = frozenset()
    # Photos that are out, though the store may still hold them. An erasure has to find these too.
    departed: dict[str, Trace] = {}
    # How many erasures have ended. What a process cached before the last one may hold its photos.
    erasures: int = 0
    # Photos, and pairs of landmarks, that audits no longer list.
    dismissed: frozenset[str] = frozenset()
    last_ingest: str | None = None  # the job, even if it changed nothing else

    def live_landmarks(self) -> list[Landmark]:
        live = (landmark for landmark in self.landmarks.values() if landmark.is_live)
        return sorted(live, key=lambda landmark: (landmark.name.casefold(), landmark.id))

    def successor(self, landmark_id: str | None) -> Landmark | None:
        """The landmark that answers for this id today: itself, the one it joined, or none."""
        landmark = self.landmarks.get(landmark_id or "")
        while landmark and landmark.merged_into:
            landmark = self.landmarks.get(landmark.merged_into)
        return landmark if landmark and not landmark.removed else None

    def label_of(self, landmark_id: str | None) -> str:
        """The folder's name that a photo filed under this id would have."""
        return self.landmarks[landmark_id].name if landmark_id else UNKNOWN_FOLDER

    def photos_by_landmark(self) -> dict[str | None, list[Photo]]:
        """Negatives are under None, and a landmark with no photos gives an empty list."""
        grouped: dict[str | None, list[Photo]] = defaultdict(list)
        for photo in self.photos.values():
            grouped[photo.landmark].append(photo)
        return grouped


CATALOGUE = MutableRecord(keys.CATALOGUE, Catalogue)
