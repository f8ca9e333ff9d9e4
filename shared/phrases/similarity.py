"""Semantic distances between words or phrases, by the topics that they vote for."""

from collections.abc import Callable

import numpy as np

from viewcone.shared.phrases.topics import gaussian, normalised

# From P(x, z) as (n, topics) and λ as (topics,), to (n, n) distances.
Distance = Callable[[np.ndarray, np.ndarray], np.ndarray]

_SMOOTHING = 0.01  # the share of P(z|x) that is spread evenly, which keeps KL finite


def symmetric_kl(joint: np.ndarray, topic_weights: np.ndarray) -> np.ndarray:
    """Eqs. 8 and 9: (Pᵢ KL_λ(i‖j) + Pⱼ KL_λ(j‖i)) / (Pᵢ + Pⱼ)."""
    left, right = kl_factors(joint, topic_weights)
    priors = _priors(joint)
    distances = np.hstack([priors * left, right]) @ np.hstack([right, priors * left]).T
    distances /= priors + priors.T
    return distances


def kl_to_mean(joint: np.ndarray, topic_weights: np.ndarray) -> np.ndarray:
    """2012's eqs. 3 and 4: the divergence of each of the two from their mean distribution."""
    divergences = np.zeros((len(joint), len(joint)), np.float32)
    for votes, weight in zip(topic_votes(joint).T, topic_weights.tolist(), strict=True):
        own = votes[:, None]
        divergences += weight * own * np.log(2 * own / (own + votes))
    priors = _priors(joint)
    return (priors * divergences + priors.T * divergences.T) / (priors + priors.T)


def best_matching(word_distances: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """2012's eq. 5: (n, n) distances of the phrases (first, second), by the better word order."""
    from_first, from_second = word_distances[first], word_distances[second]
    straight = from_first.take(first, axis=1) + from_second.take(second, axis=1)
    crossed = from_first.take(second, axis=1) + from_second.take(first, axis=1)
    return np.minimum(straight, crossed, out=straight)


def gaussian_similarity(distances: np.ndarray) -> np.ndarray:
    """Eq. 13, on distances measured in their median, which some hundred rows give well enough."""
    return gaussian(distances, float(np.median(distances[:: 1 + len(distances) // 100])))


def log_similarity(distances: np.ndarray) -> np.ndarray:
    """2012's eq. 6, ln(1 + 1/d), held to the [0, 1] that the paper claims for it."""
    return np.log1p(1 / np.maximum(distances, 1 / (np.e - 1)))


def topic_votes(joint: np.ndarray) -> np.ndarray:
    """P(z|x), eqs. 4 and 11, smoothed."""
    votes = (1 - _SMOOTHING) * normalised(joint, 1) + _SMOOTHING / joint.shape[1]
    return votes.astype(np.float32)


def _priors(joint: np.ndarray) -> np.ndarray:
    """P(x), eqs. 3 and 10, as a column."""
    return normalised(joint.sum(axis=1, keepdims=True), 0).astype(np.float32)


def kl_factors(joint: np.ndarray, topic_weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two (n, topics + 2) matrices whose product is KL_λ (eq. 7): Σ λ (p log(p/q) − p + q).

    The last two terms cancel when λ is constant, and keep the sum from going negative when not.
    """
    votes, weights = topic_votes(joint), topic_weights.astype(np.float32)
    logs, ones = np.log(votes), np.ones(len(votes), np.float32)
    left = np.column_stack([votes * weights, (votes * logs - votes) @ weights, ones])
    return left, np.column_stack([-logs, ones, votes @ weights])
