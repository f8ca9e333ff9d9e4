"""The papers' method: context shortlists, and the soft bag of phrases classifies."""

import numpy as np

from viewcone.shared.config import Config
from viewcone.shared.context.viewcone import in_viewcone, nearby
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.features.local import describe
from viewcone.shared.photos.tags import Tags
from viewcone.shared.phrases.scorer import confidences
from viewcone.shared.recognizer.answers import Candidate, ContextReport, Effect, Explanation
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.method import MethodResult, Query
from viewcone.shared.recognizer.phrase_reader import PhraseReader


class PaperMethod:
    def __init__(self, phrases: PhraseReader, config: Config) -> None:
        self._phrases, self._config = phrases, config

    def find(self, query: Query, current: CurrentLandmarks) -> MethodResult:
        features = describe(query.photo, local_extractor(self._config.features))
        shortlist, effect, context = self._shortlist(current, query.known_tags)
        words = self._phrases.words(features)
        scores = self._phrases.scores(words, shortlist)
        chances = confidences(scores, self._config.phrases).tolist()
        best: dict[str, Candidate] = {}  # landmarks that were merged appear once
        for index in np.argsort(-scores, kind="stable"):
            if shortlist[index] and (landmark := current.successors[index]):
                best.setdefault(landmark.id, landmark.as_candidate(chances[index]))
        explanation = None
        if query.explain:
            pairs = (
                features.points[self._phrases.voters(words, int(scores.argmax()))] / features.frame
            )
            explanation = Explanation(phrases=pairs.reshape(-1, 4).round(4).tolist())
        # The papers name a landmark for every photo, but one without keypoints says nothing.
        return MethodResult(
            list(best.values()),
            len(features.points) > 0,
            context,
            ContextReport(effect=effect),
            explanation,
        )

    def _shortlist(self, current: CurrentLandmarks, tags: Tags) -> tuple[np.ndarray, Effect, str]:
        """Section IV, widened where it would leave nothing to choose from."""
        live = np.array([landmark is not None for landmark in current.successors])
        if tags.position is None:
            return live, "not used", "not used"
        places = [landmark.place if landmark else None for landmark in current.successors]
        cone = live & in_viewcone(places, tags, self._config.context)
        if tags.heading is not None and cone.any():
            return cone, "shortlisted", f"the viewcone held {cone.sum()} of {live.sum()} landmarks"
        if (near := live & nearby(places, tags)).any():
            return near, "shortlisted", f"{near.sum()} of {live.sum()} landmarks were nearby"
        return live, "nothing nearby", "no landmark was nearby, so content alone decided"
