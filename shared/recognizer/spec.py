"""What a model is learnt from: its options, a configuration, and the ids of its photos."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Self

from pydantic import BaseModel, Field

from viewcone.shared.config import PRESETS, Method, TrainingOptions
from viewcone.shared.groups import taking_turns
from viewcone.shared.photos.regions import Polygon
from viewcone.shared.recognizer.migration import RecordedConfig
from viewcone.shared.recognizer.segmenting import cut_segments
from viewcone.shared.stored_names import WithStoredNames


class Snapshot(BaseModel):
    """Which photo showed which landmark at one moment. It has no names and no positions."""

    landmarks: dict[str, list[str]]
    negatives: list[str] = []
    # The regions to ignore in each photo. A snapshot is named by its hash, so this field is
    # written only when it is not empty.
    masks: dict[str, list[Polygon]] = Field(default={}, exclude_if=lambda masks: not masks)

    @classmethod
    def of(cls, labels: Mapping[str, str | None], masks: Mapping[str, list[Polygon]] = {}) -> Self:
        groups = defaultdict(list)
        for photo in sorted(labels):
            groups[labels[photo] or ""].append(photo)
        negatives = groups.pop("", [])
        return cls(
            landmarks=dict(sorted(groups.items())),
            negatives=negatives,
            masks=dict(sorted(masks.items())),
        )

    def groups(self) -> list[list[str]]:
        """Each landmark's photos, and last the negatives."""
        return [*self.landmarks.values(), self.negatives]

    def labels(self) -> dict[str, str | None]:
        """Each photo's landmark, or None for a negative."""
        known = {photo: landmark for landmark, ids in self.landmarks.items() for photo in ids}
        return {**known, **dict.fromkeys(self.negatives)}

    def spread(self, seed: int) -> list[str]:
        """Every photo, in a random order in which the landmarks take turns."""
        photos = sorted(self.labels().items())
        return [photos[at][0] for at in taking_turns([label or "" for _, label in photos], seed)]

    def without(self, photos: set[str]) -> "Snapshot":
        kept = {key: sorted(set(ids) - photos) for key, ids in self.landmarks.items()}
        return Snapshot(
            landmarks={key: ids for key, ids in kept.items() if ids},
            negatives=sorted(set(self.negatives) - photos),
            masks={photo: mask for photo, mask in self.masks.items() if photo not in photos},
        )


class Segmentation(BaseModel):
    """The photos of each segment. One may still list a few that have since been removed."""

    segments: list[list[str]]


class Parameters(WithStoredNames):
    """How a model is trained, apart from its photos."""

    training_options: TrainingOptions
    config: RecordedConfig = Field(
        default_factory=lambda given: PRESETS[given["training_options"].method]
    )


class ModelSpec(Parameters):
    """Everything that a model is built from."""

    # What every landmark depends on is learnt from these photos, until it is rebuilt.
    frozen: Snapshot
    current: Snapshot
    # The vocabulary goes stale long before the phrases do, so it may be of a later moment.
    vocabulary: Snapshot | None = None
    segmentation: Segmentation | None = None

    @property
    def photos(self) -> set[str]:
        """Every photo that a part is learnt from."""
        indexed = (photo for photos in self.segments() for photo in photos)
        return {*self.current.labels(), *self.phrase_sample(), *self.vocabulary_sample(), *indexed}

    def segments(self) -> list[list[str]]:
        if self.training_options.method is not Method.DEFAULT:
            return []
        return (
            self.segmentation.segments if self.segmentation else cut_segments(self.current.labels())
        )

    def vocabulary_sample(self) -> list[str]:
        """The photos that the index's vocabulary is learnt from."""
        spread = (self.vocabulary or self.frozen).spread(self.training_options.seed)
        return sorted(spread[: self.config.vocabulary.photos])

    def phrase_sample(self) -> dict[str, str]:
        """The photos that the codebook and topics learn from, with their landmarks or ""."""
        photos = [(photo, landmark or "") for photo, landmark in self.frozen.labels().items()]
        order = taking_turns([landmark for _, landmark in photos], self.training_options.seed)
        return dict(photos[index] for index in sorted(order[: self.config.phrases.sample_photos]))

    def without(self, photos: set[str]) -> Self:
        """Whatever was to be learnt from one of these is learnt from the photos that are left."""
        if not photos:
            return self
        changes: dict[str, object] = {"current": self.current.without(photos)}
        if photos & self.phrase_sample().keys():
            changes["frozen"] = changes["current"]
        if photos.intersection(self.vocabulary_sample()):
            changes["vocabulary" if self.vocabulary else "frozen"] = changes["current"]
        if self.segmentation:
            left = ([it for it in each if it not in photos] for each in self.segmentation.segments)
            changes["segmentation"] = Segmentation(segments=list(filter(None, left)))
        return self.model_copy(update=changes)
