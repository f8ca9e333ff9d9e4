"""A model's landmarks and photos as they are today: renamed, merged, placed, credited or removed.

A moved photo keeps the label that the model learnt. Otherwise one bad table would spoil the
published model at once, past the check set and beyond the reach of a rollback.
"""

from functools import cached_property

import numpy as np

from viewcone.shared.recognizer.answers import Reference
from viewcone.shared.recognizer.metadata import LandmarkInfo, Metadata
from viewcone.shared.recognizer.roster import Roster

REMOVED, _UNASKED = -1, -2


class CurrentLandmarks:
    """It asks for nothing until it is needed, so it holds for one revision of the metadata.

    A photo's class is the number of its album in the roster. Merged landmarks share the number of
    one of their albums, and the negatives' album is a class like any other.
    """

    def __init__(self, roster: Roster, metadata: Metadata) -> None:
        self.roster, self.metadata = roster, metadata
        self._classes = np.full(len(roster.photos), _UNASKED, np.int32)
        self._landmarks: dict[int, LandmarkInfo | None] = {len(roster.landmarks): None}
        self._numbers: dict[str, int] = {}

    def classes_of(self, photos: np.ndarray) -> np.ndarray:
        new = photos[self._classes[photos] == _UNASKED]
        for photo, album in zip(new.tolist(), self.roster.albums_of(new).tolist(), strict=True):
            is_there = self.metadata.has_photo(self.roster.photo_id(photo))
            self._classes[photo] = self._class_of(album) if is_there else REMOVED
        return self._classes[photos]

    def landmark(self, album: int) -> LandmarkInfo | None:
        """The one that an album or a class speaks for. None for the negatives, or if removed."""
        if album not in self._landmarks:
            self._landmarks[album] = self.metadata.landmark(self.roster.landmark_id(album))
        return self._landmarks[album]

    def reference(self, photo: int) -> Reference | None:
        return self.metadata.reference(self.roster.photo_id(photo))

    @cached_property
    def searched(self) -> np.ndarray:
        """The photos of the scope's landmarks, and the negatives, which serve every scope."""
        if (landmarks := self.metadata.in_scope()) is None:
            return np.arange(len(self.roster.photos))
        return np.union1d(self.roster.photos_of(landmarks), np.arange(*self.roster.albums[-2:]))

    @cached_property
    def successors(self) -> list[LandmarkInfo | None]:
        """For each learnt landmark, the one that it now speaks for."""
        return list(map(self.landmark, range(len(self.roster.landmarks))))

    def _class_of(self, album: int) -> int:
        if landmark := self.landmark(album):
            return self._numbers.setdefault(landmark.id, album)
        return album if album == len(self.roster.landmarks) else REMOVED
