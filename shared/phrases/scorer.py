"""Scores a query photo against every landmark's classifier at once."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from viewcone.shared.config import PhraseConfig
from viewcone.shared.phrases.classifier import Classifier
from viewcone.shared.phrases.dictionary import Dictionary
from viewcone.shared.phrases.encoding import (
    frequencies,
    look_up,
    pair_votes,
    phrase_histogram,
    word_counts,
)
from viewcone.shared.phrases.kernel import MAP_WIDTH, chi2_map
from viewcone.shared.phrases.words import PhotoWords


class PhraseScorer:
    """Built once for a model. `classifiers` follow the dictionary's order of landmarks."""

    def __init__(self, dictionary: Dictionary, classifiers: Sequence[Classifier]) -> None:
        self._biases = np.concatenate([each.bias for each in classifiers])
        self._word_weights = np.stack([each.word_weights for each in classifiers])
        self._dictionary = dictionary
        self._phrase_weights = [each.phrase_weights for each in classifiers]

    def scores(self, photo: PhotoWords, nearby: np.ndarray | None = None) -> np.ndarray:
        """(landmarks,) standard deviations above the background; −inf outside the mask `nearby`."""
        if nearby is None:
            nearby = np.ones(len(self._biases), bool)
        scores, landmarks = self._biases.astype(float), np.flatnonzero(nearby)
        scores[nearby] += [votes.sum() for votes in self._phrase_votes(photo, landmarks)]
        scores[nearby] += self._word_votes(photo, nearby)
        # With no keypoints, only the biases would be left to choose a landmark.
        return np.where(nearby, scores if len(photo.words) else 0, -np.inf)

    def voters(self, photo: PhotoWords, landmark: int, count: int = 30) -> np.ndarray:
        """(n, 2) keypoints: for each phrase that added most to the score, its best pair."""
        [votes] = self._phrase_votes(photo, [landmark])
        phrases = self._dictionary.phrases[self._dictionary.share(landmark)]
        best = np.argsort(-votes, kind="stable")[: min(count, int((votes > 0).sum()))]
        readings, fits = pair_votes(photo)
        pairs = [(fits * (readings == phrase)).max(axis=1).argmax() for phrase in phrases[best]]
        return photo.pairs[np.array(pairs, int)]

    def _word_votes(self, photo: PhotoWords, nearby: np.ndarray) -> np.ndarray:
        counts = word_counts([photo], self._word_weights.shape[1])
        features = chi2_map(frequencies(counts, counts.sum(axis=1))).ravel()
        weights = self._word_weights if nearby.all() else self._word_weights[nearby]
        return weights.reshape(-1, counts.size * MAP_WIDTH) @ features

    def _phrase_votes(self, photo: PhotoWords, landmarks: Iterable[int]) -> Iterator[np.ndarray]:
        """For each landmark, what each of its phrases adds to its score."""
        phrases, counts = phrase_histogram(photo)
        bins, entries = look_up(phrases, self._dictionary.phrases)
        features = np.zeros((len(self._dictionary.phrases), MAP_WIDTH), np.float32)
        features[entries] = chi2_map(counts[bins] / counts.sum())
        for landmark in landmarks:
            own = features.take(self._dictionary.share(landmark), axis=0)
            yield np.einsum("ij,ij->i", own, self._phrase_weights[landmark])


def confidences(scores: np.ndarray, config: PhraseConfig) -> np.ndarray:
    """A rough 0..1 for each score: a softmax in which "none of them" also takes part."""
    logits = np.append(scores, config.unknown_score) / config.temperature
    odds = np.exp(logits - logits.max())
    return odds[:-1] / odds.sum()
