"""A landmark's candidate phrases: word pairs that meet more often than chance (section II)."""

from collections.abc import Sequence

import numpy as np

from viewcone.shared.config import PhraseConfig
from viewcone.shared.phrases.encoding import phrase_ids, phrase_words
from viewcone.shared.phrases.words import PhotoWords

_SIGNIFICANT = 3.84  # χ² with one degree of freedom, at 5%


def find_candidates(photos: Sequence[PhotoWords], config: PhraseConfig) -> np.ndarray:
    """Sorted phrase ids: the most frequent of those that pass the test. 2012 has no test."""
    ends = np.concatenate([photo.words[photo.pairs, 0] for photo in photos])
    phrases, counts = np.unique(phrase_ids(*ends.T), return_counts=True)
    ratios = likelihood_ratios(phrases, counts, np.bincount(ends.ravel()))
    best = np.lexsort((-ratios, -counts))
    if config.paper == 2014:
        best = best[ratios[best] >= _SIGNIFICANT]
    return np.sort(phrases[best[: config.max_candidates]])


def likelihood_ratios(phrases: np.ndarray, counts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Dunning's G² of each phrase against chance; negative where its words avoid each other.

    `ends` counts, for each word, the ends of keypoint pairs that it stands at.
    """
    from scipy.special import xlogy  # slow to import, and queries never need it

    first, second = phrase_words(phrases)
    pairs = ends.sum() / 2
    orders = np.where(first == second, 1, 2)
    expected = orders * ends[first] * ends[second] / (4 * pairs)
    rest = pairs - counts
    ratios = 2 * (
        xlogy(counts, counts / expected) + xlogy(rest, rest / np.maximum(pairs - expected, 1e-9))
    )
    return np.copysign(ratios, counts - expected)
