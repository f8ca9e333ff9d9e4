"""A model's bag of phrases, ready for queries."""

from collections.abc import Sequence

import numpy as np

from viewcone.shared.config import Config
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.features.local import Features
from viewcone.shared.groups import Lazy
from viewcone.shared.phrases.classifier import Classifier
from viewcone.shared.phrases.scorer import PhraseScorer
from viewcone.shared.phrases.words import PhotoWords, photo_words
from viewcone.shared.recognizer.numbering import Numbering
from viewcone.shared.recognizer.parts import PhraseParts, pack_of


class PhraseReader(PhraseScorer):
    def __init__(self, parts: PhraseParts, numbering: Numbering, config: Config) -> None:
        def classifier(number: int) -> Classifier:
            landmark = numbering.landmark_id(number)
            return parts.packs[pack_of(landmark, len(parts.packs))][landmark]

        super().__init__(parts.dictionary, Lazy(len(numbering.landmarks), classifier))
        self._codebook, self._config = parts.codebook, config.phrases
        self._extractor = local_extractor(config.features)

    def words(self, features: Features) -> PhotoWords:
        return photo_words(features, self._extractor, self._codebook, self._config)

    def best_scores(self, features: Features, classes: list[list[int]]) -> Sequence[float | None]:
        """The best of each class. Negatives have no phrases, which must not count against them."""
        wanted = np.isin(np.arange(len(self._classifiers)), np.concatenate(classes))
        scores = self.scores(self.words(features), wanted)
        scores = np.append(scores, scores.max(initial=0))
        return [scores[learnt_classes].max() for learnt_classes in classes]
