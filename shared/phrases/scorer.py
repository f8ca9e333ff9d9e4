"""Scores a query photo against landmarks' classifiers."""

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
from viewcone.shared.phrases.kernel import chi2_map
from viewcone.shared.phrases.words import PhotoWords


class PhraseScorer:
    """A landmark's number is its index in `classifiers`. Only the needed ones are read."""

    def __init__(self, dictionary: Dictionary, classifiers: Sequence[Classifier]) -> None:
        self._dictionary, self._classifiers = dictionary, classifiers

    def scores(self, photo: PhotoWords, nearby: np.ndarray | None = None) -> np.ndarray:
        """(landmarks,) standard deviations above the background; −inf outside the mask `nearby`."""
        scores = np.full(len(self._classifiers), -np.inf)
        landmarks = range(len(scores)) if nearby is None else np.flatnonzero(nearby).tolist()
        if not len(photo.words):  # only the biases would be left to choose a landmark
            scores[landmarks] = 0
        elif classifiers := [self._classifiers[landmark] for landmark in landmarks]:
            counts = word_counts([photo], len(classifiers[0].word_weights))
            words = chi2_map(frequencies(counts, counts.sum(axis=1))).ravel()
            scores[landmarks] = [
                float(each.bias[0]) + float(votes.sum()) + float(each.word_weights.ravel() @ words)
                for each, votes in zip(classifiers, self._votes(photo, classifiers), strict=True)
            ]
        return scores

    def voters(self, photo: PhotoWords, landmark: int, count: int = 30) -> np.ndarray:
        """(n, 2) keypoints: for each phrase that added most to the score, its best pair."""
        [votes] = self._votes(photo, [self._classifiers[landmark]])
        phrases = self._classifiers[landmark].phrases
        best = np.argsort(-votes, kind="stable")[: min(count, int((votes > 0).sum()))]
        readings, fits = pair_votes(photo)
        pairs = [(fits * (readings == phrase)).max(axis=1).argmax() for phrase in phrases[best]]
        return photo.pairs[np.array(pairs, int)]

    def _votes(self, photo: PhotoWords, classifiers: Iterable[Classifier]) -> Iterator[np.ndarray]:
        """For each classifier, what each of its phrases adds to its score."""
        phrases, counts = phrase_histogram(photo)
        bins, _ = look_up(phrases, self._dictionary.phrases)
        # The photo's code over the dictionary, and last a zero for what it lacks.
        code = np.append(phrases[bins], np.iinfo(np.int32).max).astype(np.int32)
        features = chi2_map(np.append(counts[bins] / counts.sum(), np.float32(0)))
        for each in classifiers:
            found = np.searchsorted(code, each.phrases)
            own = features[np.where(code[found] == each.phrases, found, -1)]
            yield np.einsum("ij,ij->i", own, each.phrase_weights)


def confidences(scores: np.ndarray, config: PhraseConfig) -> np.ndarray:
    """A rough 0..1 for each score: a softmax in which "none of them" also takes part."""
    logits = np.append(scores, config.unknown_score) / config.temperature
    odds = np.exp(logits - logits.max())
    return odds[:-1] / odds.sum()
