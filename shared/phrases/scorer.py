"""Scores a query photo against every landmark's classifier at once."""

from collections.abc import Sequence

import numpy as np

from shared.phrases.classifier import Classifier
from shared.phrases.dictionary import Dictionary
from shared.phrases.encoding import frequencies, look_up, pair_votes, phrase_histogram, word_counts
from shared.phrases.kernel import MAP_WIDTH, chi2_map
from shared.phrases.wording import Wording

# Fitted on held-out training photos of oxford and terrassa, with a fifth of them as strangers.
_TEMPERATURE = 0.6
_NOTHING_KNOWN = 2.0


class Scorer:
    """Built once for a model. `classifiers` follow the dictionary's order of landmarks."""

    def __init__(self, dictionary: Dictionary, classifiers: Sequence[Classifier]) -> None:
        self._biases = np.concatenate([each.bias for each in classifiers])
        self._word_weights = np.stack([each.word_weights for each in classifiers])
        # An inverted file: an entry for each phrase of each landmark, sorted by phrase.
        order = np.argsort(dictionary.members, kind="stable")
        landmarks = np.arange(len(classifiers), dtype=np.int32)
        self._phrases = dictionary.phrases[dictionary.members[order]]
        self._owners = np.repeat(landmarks, np.diff(dictionary.offsets))[order]
        self._phrase_weights = np.concatenate([each.phrase_weights for each in classifiers])[order]

    def scores(self, wording: Wording, nearby: np.ndarray | None = None) -> np.ndarray:
        """(landmarks,) standard deviations above the background; −inf outside the mask `nearby`."""
        if nearby is None:
            nearby = np.ones(len(self._biases), bool)
        owners, _, votes = self._phrase_votes(wording, nearby)
        scores = self._biases + np.bincount(owners, votes, len(nearby))
        scores[nearby] += self._word_votes(wording, nearby)
        # With no keypoints, only the biases would be left to choose a landmark.
        return np.where(nearby, scores if len(wording.words) else 0, -np.inf)

    def voters(self, wording: Wording, landmark: int, count: int = 30) -> np.ndarray:
        """(n, 2) keypoints: for each phrase that added most to the score, its best pair."""
        _, phrases, votes = self._phrase_votes(wording, np.arange(len(self._biases)) == landmark)
        best = np.argsort(-votes, kind="stable")[: min(count, int((votes > 0).sum()))]
        readings, fits = pair_votes(wording)
        pairs = [(fits * (readings == phrase)).max(axis=1).argmax() for phrase in phrases[best]]
        return wording.pairs[np.array(pairs, int)]

    def _word_votes(self, wording: Wording, nearby: np.ndarray) -> np.ndarray:
        counts = word_counts([wording], self._word_weights.shape[1])
        features = chi2_map(frequencies(counts, counts.sum(axis=1))).ravel()
        weights = self._word_weights if nearby.all() else self._word_weights[nearby]
        return weights.reshape(-1, counts.size * MAP_WIDTH) @ features

    def _phrase_votes(
        self, wording: Wording, nearby: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Landmark, phrase and vote for each of the nearby landmarks' phrases in the photo."""
        phrases, counts = phrase_histogram(wording)
        bins, entries = look_up(phrases, self._phrases)
        if not nearby.all():
            wanted = np.flatnonzero(nearby.take(self._owners[entries]))
            bins, entries = bins[wanted], entries[wanted]
        features = chi2_map(counts / counts.sum()).take(bins, axis=0)
        votes = np.einsum("ij,ij->i", features, self._phrase_weights.take(entries, axis=0))
        return self._owners[entries], phrases[bins], votes


def confidences(scores: np.ndarray) -> np.ndarray:
    """A rough 0..1 for each score: a softmax in which "none of them" also takes part."""
    logits = np.append(scores, _NOTHING_KNOWN) / _TEMPERATURE
    odds = np.exp(logits - logits.max())
    return odds[:-1] / odds.sum()
