"""A model's reference photos under today's labels: moved, merged and removed since training."""

import numpy as np

from shared.matching.labels import IGNORED, Labels
from shared.recognition.verdict import Standing


class Roster:
    def __init__(self, photos: list[str], standing: Standing) -> None:
        self.standing = standing
        catalogue = standing.catalogue
        records = [catalogue.photos.get(photo) for photo in photos]
        owners = [record and catalogue.successor(record.landmark) for record in records]
        # Those that still have a photo here, in the order of their classes.
        self.landmarks = list({owner.id: owner for owner in owners if owner}.values())
        self.places = [landmark.place for landmark in self.landmarks]
        classes = {landmark.id: label for label, landmark in enumerate(self.landmarks)}
        of_photo = np.array([classes[owner.id] if owner else IGNORED for owner in owners], int)
        of_photo[[bool(record and record.landmark is None) for record in records]] = len(classes)
        self.labels = Labels(of_photo, len(classes))
        # For each of the model's phrase classifiers, the class that it now speaks for.
        self.classifier_classes = np.array(
            [classes.get(each.id, IGNORED) if each else IGNORED for each in standing.landmarks]
        )
