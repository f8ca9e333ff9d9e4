"""The papers' recogniser: context shortlists, and the soft bag of phrases classifies."""

import numpy as np

from viewcone.shared.context.viewcone import in_viewcone, nearby
from viewcone.shared.features.local import PAPER_RECIPE
from viewcone.shared.features.sift import describe
from viewcone.shared.models.manifest import Manifest
from viewcone.shared.photos.tags import Tags
from viewcone.shared.phrases.scorer import confidences
from viewcone.shared.recognition.phrase_reader import PhraseReader
from viewcone.shared.recognition.verdict import USUAL, Asked, Finding, Standing, Verdict
from viewcone.shared.recognizer.answers import Explanation
from viewcone.shared.store.store import Store


class PaperRecogniser:
    def __init__(self, store: Store, manifest: Manifest) -> None:
        self._phrases = PhraseReader(store, manifest)

    def judge(self, photo: bytes, tags: Tags, standing: Standing, asked: Asked = USUAL) -> Verdict:
        features = describe(photo, PAPER_RECIPE)
        shortlist, context = _shortlist(standing, tags)
        wording = self._phrases.wording(features)
        scores = self._phrases.scores(wording, shortlist)
        chances = confidences(scores)
        findings = [
            Finding(landmark, float(chances[index]))
            for index in np.argsort(-scores, kind="stable")
            if shortlist[index] and (landmark := standing.landmarks[index])
        ]
        explanation = None
        if asked.explain:
            voters = self._phrases.voters(features, wording, int(scores.argmax()))
            explanation = Explanation(phrases=voters.tolist())
        # The papers name a landmark for every photo, but one without keypoints says nothing.
        return Verdict(findings, len(features.points) > 0, context, explanation)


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
