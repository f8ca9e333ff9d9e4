"""The papers' recogniser: context shortlists, and the soft bag of phrases classifies."""

import numpy as np

from shared.context.tags import Tags
from shared.context.viewcone import in_viewcone, nearby
from shared.models.manifest import Manifest
from shared.phrases.classifier import Classifier
from shared.phrases.dictionary import Dictionary
from shared.phrases.scorer import Scorer, confidences
from shared.phrases.wording import word_photo
from shared.recognition.verdict import Finding, Standing, Verdict
from shared.store.arrays import load_arrays
from shared.store.store import Store
from shared.training.blueprint import PHRASE_SETTINGS
from shared.training.photo_features import describe
from shared.training.phrase_parts import Codebook
from shared.vision.features import PAPER_RECIPE


def load_scorer(store: Store, manifest: Manifest) -> Scorer:
    return Scorer(
        load_arrays(store, manifest.parts["dictionary"][0], Dictionary),
        [load_arrays(store, key, Classifier) for key in manifest.parts["classifiers"]],
    )


class PaperRecogniser:
    def __init__(self, store: Store, manifest: Manifest) -> None:
        self._settings = PHRASE_SETTINGS[manifest.design.recipe.method]
        self._codebook = load_arrays(store, manifest.parts["codebook"][0], Codebook).words
        self._scorer = load_scorer(store, manifest)

    def judge(self, photo: bytes, tags: Tags, standing: Standing) -> Verdict:
        features = describe(photo, PAPER_RECIPE)
        shortlist, context = _shortlist(standing, tags)
        # Each classifier reads only its own phrases, so this encodes with the shortlist's alone.
        wording = word_photo(features, self._codebook, self._settings)
        scores = self._scorer.scores(wording, shortlist)
        chances = confidences(scores)
        findings = [
            Finding(landmark, float(chances[index]))
            for index in np.argsort(-scores, kind="stable")
            if shortlist[index] and (landmark := standing.landmarks[index])
        ]
        # The papers name a landmark for every photo, but one without keypoints says nothing.
        return Verdict(findings, named=len(features.points) > 0, context=context)


def _shortlist(standing: Standing, tags: Tags) -> tuple[np.ndarray, str]:
    """Section IV, widened where it would leave nothing to choose from."""
    live = np.array([landmark is not None for landmark in standing.landmarks])
    if tags.position is None:
        return live, "not used"
    if tags.heading is not None and (cone := live & in_viewcone(standing.places, tags)).any():
        return cone, f"the viewcone held {cone.sum()} of {live.sum()} landmarks"
    if (near := live & nearby(standing.places, tags)).any():
        return near, f"{near.sum()} of {live.sum()} landmarks were nearby"
    return live, "no landmark was nearby, so content alone decided"
