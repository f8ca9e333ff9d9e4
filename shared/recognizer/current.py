"""A model's landmarks and photos as they are today: renamed, merged, placed, credited or removed.

A moved photo keeps the label that the model learnt. Otherwise one bad table would spoil the
published model at once, past the check set and beyond the reach of a rollback.
"""

from functools import cached_property

import numpy as np

from viewcone.shared.recognizer.answers import Reference
from viewcone.shared.recognizer.metadata import LandmarkInfo, Metadata
from viewcone.shared.recognizer.numbering import Numbering

REMOVED, _UNASKED = -1, -2


class CurrentLandmarks:
    """Reads the metadata lazily and keeps what it read, so it is valid for one revision only.

    A photo's *learnt class* is the number of the landmark that it was trained under. Landmarks that
    were merged since share one class, and the negatives are a class like any other.
    """

    def __init__(self, numbering: Numbering, metadata: Metadata) -> None:
        self.numbering, self.metadata = numbering, metadata
        self._classes = np.full(len(numbering.photos), _UNASKED, np.int32)
        self._landmarks: dict[int, LandmarkInfo | None] = {len(numbering.landmarks): None}
        self._numbers: dict[str, int] = {}

    def classes_of(self, photos: np.ndarray) -> np.ndarray:
        new = photos[self._classes[photos] == _UNASKED]
        learnt = self.numbering.learnt_classes_of(new)
        for photo, learnt_class in zip(new.tolist(), learnt.tolist(), strict=True):
            is_there = self.metadata.has_photo(self.numbering.photo_id(photo))
            self._classes[photo] = self._class_of(learnt_class) if is_there else REMOVED
        return self._classes[photos]

    def landmark(self, learnt_class: int) -> LandmarkInfo | None:
        """Today's landmark for a learnt class. None for the negatives, or if it was removed."""
        if learnt_class not in self._landmarks:
            id_ = self.numbering.landmark_id(learnt_class)
            self._landmarks[learnt_class] = self.metadata.landmark(id_)
        return self._landmarks[learnt_class]

    def reference(self, photo: int) -> Reference | None:
        return self.metadata.reference(self.numbering.photo_id(photo))

    @cached_property
    def searched(self) -> np.ndarray:
        """The photos of the scope's landmarks, and the negatives, which serve every scope."""
        if (landmarks := self.metadata.in_scope()) is None:
            return np.arange(len(self.numbering.photos))
        return np.union1d(
            self.numbering.photos_of(landmarks), np.arange(*self.numbering.class_starts[-2:])
        )

    @cached_property
    def successors(self) -> list[LandmarkInfo | None]:
        """For each learnt landmark, the one that answers for it today."""
        return list(map(self.landmark, range(len(self.numbering.landmarks))))

    def _class_of(self, learnt_class: int) -> int:
        if landmark := self.landmark(learnt_class):
            return self._numbers.setdefault(landmark.id, learnt_class)
        return learnt_class if learnt_class == len(self.numbering.landmarks) else REMOVED
