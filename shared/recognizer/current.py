"""A model's landmarks and photos as they are today: renamed, merged, placed, credited or removed.

A moved photo keeps the label that the model learnt. Otherwise one bad table would spoil the
published model at once, past the check set and beyond the reach of a rollback.
"""

from dataclasses import dataclass, field

import numpy as np
from pydantic import BaseModel

from viewcone.shared.context.place import Place
from viewcone.shared.index.labels import IGNORED, Labels
from viewcone.shared.recognizer.answers import Candidate, Reference
from viewcone.shared.recognizer.design import Snapshot


@dataclass(frozen=True)
class LandmarkInfo:
    id: str
    name: str
    own_id: str | None = None
    place: Place | None = None
    fields: dict[str, str] = field(default_factory=dict)

    def as_candidate(self, score: float) -> Candidate:
        return Candidate(
            landmark=self.name,
            score=round(score, 4),
            landmark_id=self.id,
            own_id=self.own_id,
            latitude=self.place.latitude if self.place else None,
            longitude=self.place.longitude if self.place else None,
        )


class Metadata(BaseModel):
    """By the ids that a model learnt. What was removed is missing, and what was merged repeats."""

    landmarks: dict[str, LandmarkInfo]
    references: dict[str, Reference]


class CurrentLandmarks:
    """Numbers as classes the landmarks that still have a reference photo."""

    def __init__(self, trained: Snapshot, metadata: Metadata) -> None:
        learnt = trained.labels()
        self.fields = {landmark.id: landmark.fields for landmark in metadata.landmarks.values()}
        self.references = [metadata.references.get(photo) for photo in learnt]
        # For each phrase classifier, the landmark that it now speaks for.
        self.successors = [metadata.landmarks.get(landmark) for landmark in trained.landmarks]
        owners = [
            metadata.landmarks.get(landmark or "") if reference else None
            for landmark, reference in zip(learnt.values(), self.references, strict=True)
        ]
        self.landmarks = list({owner.id: owner for owner in owners if owner}.values())
        self.places = [landmark.place for landmark in self.landmarks]
        classes = {landmark.id: label for label, landmark in enumerate(self.landmarks)}
        of_photo, self.classifier_classes = (
            np.array([classes.get(each.id, IGNORED) if each else IGNORED for each in listed], int)
            for listed in (owners, self.successors)
        )
        for photo in range(len(learnt) - len(trained.negatives), len(learnt)):
            of_photo[photo] = len(classes) if self.references[photo] else IGNORED
        self.labels = Labels(of_photo, len(classes))
