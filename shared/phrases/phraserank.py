"""PhraseRank: a phrase matters if it is typical of the landmark and like others that matter."""

from dataclasses import dataclass

import numpy as np

from viewcone.shared.config import PhraseConfig
from viewcone.shared.phrases.encoding import phrase_words
from viewcone.shared.phrases.similarity import (
    Distance,
    best_matching,
    gaussian_similarity,
    kl_to_mean,
    log_similarity,
    symmetric_kl,
)

_MAX_ITERATIONS = 100
_TOLERANCE = 1e-5


@dataclass(frozen=True)
class Candidates:
    """One landmark's candidate phrases, with all that a ranking may draw on."""

    phrases: np.ndarray  # (n,) ids
    inside: np.ndarray  # (n,) P(p) in the landmark's photos
    outside: np.ndarray  # (n,) P̄(p) in the others, smoothed
    phrase_topics: np.ndarray  # (n, topics) P(p, z)
    word_topics: np.ndarray  # (words, topics) P(w, z)
    topic_weights: np.ndarray  # (topics,) λ(z)


def phrase_rank(candidates: Candidates, config: PhraseConfig) -> np.ndarray:
    """(n,) ranks, higher for better phrases."""
    matrix = matrix_2014 if config.paper == 2014 else matrix_2012
    return power_iteration(matrix(candidates))


def matrix_2014(candidates: Candidates, distance: Distance = symmetric_kl) -> np.ndarray:
    """R, eq. 14: θᵢ s(wₐ, w_b) on the diagonal and θᵢ s(pᵢ, pⱼ) elsewhere."""
    weights = candidates.topic_weights
    word_similarity = gaussian_similarity(distance(candidates.word_topics, weights))
    matrix = gaussian_similarity(distance(candidates.phrase_topics, weights))
    np.fill_diagonal(matrix, word_similarity[phrase_words(candidates.phrases)])
    matrix *= (candidates.inside / candidates.outside)[:, None]
    return matrix


def matrix_2012(candidates: Candidates) -> np.ndarray:
    """L, 2012's eq. 7: P ln(1 + P/P̄) on the diagonal, s(pᵢ, pⱼ) elsewhere, columns summing to 1."""
    word_distances = kl_to_mean(candidates.word_topics, candidates.topic_weights)
    matrix = log_similarity(best_matching(word_distances, *phrase_words(candidates.phrases)))
    np.fill_diagonal(matrix, candidates.inside * np.log1p(candidates.inside / candidates.outside))
    return matrix / matrix.sum(axis=0)


def power_iteration(matrix: np.ndarray) -> np.ndarray:
    """Algorithm 1, normalised at each step: the leading eigenvector of a positive matrix."""
    ranks = np.full(len(matrix), 1 / len(matrix), matrix.dtype)
    for _ in range(_MAX_ITERATIONS):
        previous, ranks = ranks, matrix @ ranks
        ranks /= ranks.sum()
        if np.abs(ranks - previous).sum() < _TOLERANCE:
            break
    return ranks
