"""A model's bag of phrases, ready for queries."""

from viewcone.shared.config import Config
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.features.local import Features
from viewcone.shared.phrases.scorer import PhraseScorer
from viewcone.shared.phrases.words import PhotoWords, photo_words
from viewcone.shared.recognizer.parts import PhraseParts


class PhraseReader(PhraseScorer):
    def __init__(self, parts: PhraseParts, config: Config) -> None:
        super().__init__(parts.dictionary, list(parts.classifiers.values()))
        self._codebook, self._config = parts.codebook, config.phrases
        self._extractor = local_extractor(config.features)

    def words(self, features: Features) -> PhotoWords:
        return photo_words(features, self._extractor, self._codebook, self._config)
