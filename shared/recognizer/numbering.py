"""A model's photos and landmarks by number, and where each photo lies among the segments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from viewcone.shared.recognizer.spec import Snapshot
from viewcone.shared.tensors import ids_as_rows


@dataclass(frozen=True)
class Numbering:
    """Photos are numbered landmark by landmark. The negatives are last, as one more class."""

    landmarks: np.ndarray  # (landmarks, 6) uint8: their ids
    albums: np.ndarray  # the name under which `class_starts` is stored
    photos: np.ndarray  # (photos, 16) uint8: their ids
    addresses: np.ndarray  # (photos,) among the slots of all segments in turn
    segments: np.ndarray  # (segments + 1,) the address of each one's first slot

    @property
    def class_starts(self) -> np.ndarray:
        """(landmarks + 2,) the number of each class's first photo."""
        return self.albums

    def photo_id(self, photo: int) -> str:
        return self.photos[photo].tobytes().hex()

    def landmark_id(self, landmark: int) -> str:
        return self.landmarks[landmark].tobytes().hex()

    def learnt_classes_of(self, photos: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.class_starts, photos, side="right") - 1

    def photos_of(self, landmarks: Iterable[str]) -> np.ndarray:
        """A landmark that the model has not learnt has none."""
        numbers, starts = self.landmark_numbers, self.class_starts
        classes = [numbers[id_] for id_ in landmarks if id_ in numbers]
        spans = (np.arange(starts[each], starts[each + 1]) for each in classes)
        return np.concatenate([np.empty(0, int), *spans])

    def places(self, photos: np.ndarray | int) -> tuple[Any, Any]:
        """Each photo's segment, and its slot there."""
        addresses = self.addresses[photos]
        segments = np.searchsorted(self.segments, addresses, side="right") - 1
        return segments, addresses - self.segments[segments]

    @cached_property
    def landmark_numbers(self) -> dict[str, int]:
        return {self.landmark_id(number): number for number in range(len(self.landmarks))}


def build_numbering(photos: Snapshot, segments: Sequence[Sequence[str]]) -> Numbering:
    ids = list(photos.labels())
    address = {id_: at for at, id_ in enumerate(id_ for each in segments for id_ in each)}
    return Numbering(
        landmarks=ids_as_rows(list(photos.landmarks), size=6),
        albums=np.cumsum([0, *map(len, photos.groups())]),
        photos=ids_as_rows(ids),
        addresses=np.array([address[id_] for id_ in ids] if segments else [], np.int32),
        segments=np.cumsum([0, *map(len, segments)]),
    )
