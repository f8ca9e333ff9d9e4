"""What a pack holds of a model: a few photos of each landmark that cover its views."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewcone.shared.context.place import Place
from viewcone.shared.features.embedding import Embedding
from viewcone.shared.recognizer.current import REMOVED, CurrentLandmarks
from viewcone.shared.recognizer.metadata import LandmarkInfo
from viewcone.shared.recognizer.model import Model

PER_LANDMARK, OF_NO_LANDMARK = 10, 60
MOST_CONSIDERED = 2000  # of one class's photos, as all their pairs are compared


@dataclass(frozen=True)
class PackedClass:
    landmark: LandmarkInfo | None  # None: the negatives
    references: Sequence[Embedding]

    @property
    def place(self) -> Place | None:
        return self.landmark.place if self.landmark else None


def packed_classes(model: Model, current: CurrentLandmarks) -> list[PackedClass]:
    """The landmarks in the order of their ids, and last the negatives, if there are any."""
    assert model.cascade
    gallery, photos = model.cascade.gallery, current.searched
    labels = current.classes_of(photos)
    classes = []
    for label in np.unique(labels[labels != REMOVED]).tolist():
        landmark, own = current.landmark(label), photos[labels == label]
        own = own[:: -(-len(own) // MOST_CONSIDERED)]
        chosen = covering(gallery.vectors(own), PER_LANDMARK if landmark else OF_NO_LANDMARK)
        classes.append(PackedClass(landmark, [gallery.embedding(own[at]) for at in chosen]))
    return sorted(classes, key=lambda it: (not it.landmark, it.landmark and it.landmark.id))


def covering(vectors: np.ndarray, most: int) -> list[int]:
    """Chooses photos so that every other is close to one of them (greedy facility location)."""
    cosines, nearest, chosen = vectors @ vectors.T, np.full(len(vectors), -1.0), list[int]()
    for _ in range(min(most, len(vectors))):
        gains = np.maximum(cosines - nearest, 0).sum(axis=1)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        nearest = np.maximum(nearest, cosines[chosen[-1]])
    return chosen
