"""A model's reference photos, with what was merged or removed since its training.

A moved photo keeps the label that the model learnt. Otherwise one bad table would spoil the
published model at once, past the check set and beyond the reach of a rollback.
"""

import numpy as np

from viewcone.shared.index.labels import IGNORED, Labels
from viewcone.shared.recognition.verdict import Standing


class Roster:
    def __init__(self, photos: list[str], standing: Standing) -> None:
        self.standing = standing
        catalogue = standing.catalogue
        learnt = {
            photo: landmark
            for photo, landmark in standing.trained.labels().items()
            if photo in catalogue.photos
        }
        owners = [catalogue.successor(learnt.get(photo)) for photo in photos]
        # Those that still have a photo here, in the order of their classes.
        self.landmarks = list({owner.id: owner for owner in owners if owner}.values())
        self.places = [landmark.place for landmark in self.landmarks]
        self.is_placed = np.array([*map(bool, self.places), False])  # (classes,)
        classes = {landmark.id: label for label, landmark in enumerate(self.landmarks)}
        of_photo = np.array([classes[owner.id] if owner else IGNORED for owner in owners], int)
        of_photo[[photo in learnt and learnt[photo] is None for photo in photos]] = len(classes)
        self.labels = Labels(of_photo, len(classes))
        # For each of the model's phrase classifiers, the class that it now speaks for.
        self.classifier_classes = np.array(
            [classes.get(each.id, IGNORED) if each else IGNORED for each in standing.landmarks]
        )
