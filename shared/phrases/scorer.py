"""Scores a query photo against every landmark's classifier at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from shared.phrases.classifier import Classifier
from shared.phrases.dictionary import Dictionary
from shared.phrases.encoding import frequencies, look_up, pair_votes, phrase_histogram, word_counts
from shared.phrases.kernel import MAP_WIDTH, chi2_map
from shared.phrases.wording import Wording

_TEMPERATURE = 0.7
_NOTHING_KNOWN = 2.0


@dataclass(frozen=True)
class Evidence:
    """The keypoint pairs that spoke most for a landmark, strongest first."""

    pairs: np.ndarray  # (n, 2) indices into the photo's keypoints
    phrases: np.ndarray  # (n,) the phrase that each was read as
    votes: np.ndarray  # (n,) what each added to the score


class Scorer:
    """Built once for a model. `classifiers` follow the dictionary's order of landmarks."""

    def __init__(self, dictionary: Dictionary, classifiers: Sequence[Classifier]) -> None:
        self._dictionary = dictionary
        self._biases = np.concatenate([each.bias for each in classifiers])
        self._word_weights = np.stack([each.word_weights for each in classifiers])
        self._phrase_weights = np.concatenate([each.phrase_weights for each in classifiers])
        self._owners = np.repeat(np.arange(len(classifiers)), np.diff(dictionary.offsets))
        # For each phrase of the dictionary, its rows of `_phrase_weights`.
        rows = np.arange(len(dictionary.members))
        self._rows = sparse.csr_array(
            (np.ones(len(rows), bool), (dictionary.members, rows)),
            shape=(len(dictionary.phrases), len(rows)),
        )

    def scores(self, wording: Wording, nearby: np.ndarray | None = None) -> np.ndarray:
        """(landmarks,) standard deviations above the background; −inf outside the mask `nearby`."""
        if nearby is None:
            nearby = np.ones(len(self._biases), bool)
        owners, _, votes = self._phrase_votes(wording, nearby)
        scores = self._biases + np.bincount(owners, votes, len(nearby))
        scores[nearby] += self._word_votes(wording, nearby)
        # With no keypoints, only the biases would be left to choose a landmark.
        return np.where(nearby, scores if len(wording.words) else 0, -np.inf)

    def evidence(self, wording: Wording, landmark: int, count: int = 30) -> Evidence:
        """For each of the phrases that added most to the score, the pair that fits it best."""
        _, phrases, votes = self._phrase_votes(wording, np.arange(len(self._biases)) == landmark)
        best = np.argsort(-votes, kind="stable")[: min(count, int((votes > 0).sum()))]
        readings, fits = pair_votes(wording)
        pairs = [(fits * (readings == phrase)).max(axis=1).argmax() for phrase in phrases[best]]
        return Evidence(wording.pairs[np.array(pairs, int)], phrases[best], votes[best])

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
        bins, entries = look_up(phrases, self._dictionary.phrases)
        matches = self._rows[entries].tocoo()
        wanted = nearby[self._owners[matches.col]]
        present, rows = matches.row[wanted], matches.col[wanted]
        features = chi2_map(counts[bins] / counts.sum())[present]
        votes = np.einsum("ij,ij->i", features, self._phrase_weights[rows])
        return self._owners[rows], phrases[bins[present]], votes


def confidences(scores: np.ndarray) -> np.ndarray:
    """A rough 0..1 for each score: a softmax in which "none of them" also takes part."""
    logits = np.append(scores, _NOTHING_KNOWN) / _TEMPERATURE
    odds = np.exp(logits - logits.max())
    return odds[:-1] / odds.sum()
