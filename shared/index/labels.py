"""Which landmark each reference photo speaks for, and how its photos' scores become its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewcone.shared.groups import ranks_within

IGNORED = -1


@dataclass(frozen=True)
class Labels:
    """Landmarks are 0 to n − 1. Negatives, which show no landmark, form one more class, n."""

    of_photo: np.ndarray  # (photos,) int: a class, or IGNORED
    landmark_count: int
    unlisted: np.ndarray | int = 0  # (classes,) how many more photos each has elsewhere

    @property
    def classes(self) -> int:
        return self.landmark_count + 1

    @property
    def allowed(self) -> np.ndarray:
        return self.of_photo != IGNORED

    def changed(self, photos: np.ndarray | Sequence[int] | int, label: int = IGNORED) -> "Labels":
        """These labels, with some photos ignored or given another."""
        of_photo = self.of_photo.copy()
        of_photo[photos] = label
        return Labels(of_photo, self.landmark_count, self.unlisted)

    def photo_counts(self) -> np.ndarray:
        return np.bincount(self.of_photo[self.allowed], minlength=self.classes) + self.unlisted

    def best(self, photos: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
        """(classes, count) each class's best scores among these photos', and then zeros."""
        order = np.argsort(-scores, kind="stable")
        order = order[self.allowed[photos[order]]]
        classes = self.of_photo[photos[order]]
        best = np.zeros((self.classes, count + 1))
        best[classes, np.minimum(ranks_within(classes), count)] = scores[order]
        return best[:, :count]
