"""A model's bag of phrases, loaded."""

import numpy as np

from viewcone.shared.features.local import Features
from viewcone.shared.models.manifest import Manifest
from viewcone.shared.phrases.classifier import Classifier
from viewcone.shared.phrases.dictionary import Dictionary
from viewcone.shared.phrases.scorer import Scorer
from viewcone.shared.phrases.words import PhotoWords, photo_words
from viewcone.shared.store.arrays import load_arrays
from viewcone.shared.store.store import Store
from viewcone.shared.training.blueprint import PHRASE_SETTINGS
from viewcone.shared.training.phrase_parts import Codebook


class PhraseReader:
    def __init__(self, store: Store, manifest: Manifest) -> None:
        self._settings = PHRASE_SETTINGS[manifest.design.recipe.method]
        self._codebook = load_arrays(store, manifest.parts["codebook"][0], Codebook).words
        self._scorer = Scorer(
            load_arrays(store, manifest.parts["dictionary"][0], Dictionary),
            [load_arrays(store, key, Classifier) for key in manifest.parts["classifiers"]],
        )

    def wording(self, features: Features) -> PhotoWords:
        return photo_words(features, self._codebook, self._settings)

    def scores(self, wording: PhotoWords, shortlist: np.ndarray) -> np.ndarray:
        """Each classifier reads only its own phrases, so only the shortlist's are encoded."""
        return self._scorer.scores(wording, shortlist)

    def voters(self, features: Features, wording: PhotoWords, landmark: int) -> np.ndarray:
        """(n, 4) both ends of the pairs that spoke most for a landmark, in shares of the frame."""
        pairs = self._scorer.voters(wording, landmark)
        return (features.points[pairs] / features.frame).reshape(-1, 4).round(4)
