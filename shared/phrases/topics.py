"""Latent topics by PLSA, and how much each tells photos apart (eqs. 1 to 6)."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

_ITERATIONS = 60
_FOLD_IN_ITERATIONS = 20
_TINY = 1e-12


def fit_topics(counts: np.ndarray, topics: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """P(d, z) as (photos, topics) and P(w|z) as (topics, words), from (photos, words) counts."""
    return next(islice(em_steps(counts, topics, seed), _ITERATIONS, None))


def em_steps(counts: np.ndarray, topics: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Ever better P(d, z) and P(w|z): EM on the likelihood of eq. 2."""
    random = np.random.default_rng(seed)
    photo_topics = random.random((len(counts), topics))
    topic_words = random.random((topics, counts.shape[1]))
    while True:
        photo_topics, topic_words = normalised(photo_topics, None), normalised(topic_words, 1)
        yield photo_topics, topic_words
        # The E step, n(w, d) P(z|w, d), is folded into the sums of the M step.
        surprise = counts / (photo_topics @ topic_words)
        photo_topics, topic_words = (
            photo_topics * (surprise @ topic_words.T),
            topic_words * (photo_topics.T @ surprise),
        )


def fold_in(counts: np.ndarray, topic_words: np.ndarray) -> np.ndarray:
    """P(z|d) as (photos, topics) for photos outside the fit: EM with P(w|z) held still."""
    mixtures = np.full((len(counts), len(topic_words)), 1 / len(topic_words))
    for _ in range(_FOLD_IN_ITERATIONS):
        mixtures = normalised(mixtures * (counts / (mixtures @ topic_words) @ topic_words.T), 1)
    return mixtures


def topic_weights(photo_topics: np.ndarray) -> np.ndarray:
    """λ(z), eq. 6, from P(d, z): a Gaussian of H(z) = −Σ P(d, z) log P(d|z), eq. 5."""
    entropies = -(photo_topics * np.log(normalised(photo_topics, 0))).sum(axis=0)
    return gaussian(entropies, float(np.median(entropies)))


def gaussian(values: np.ndarray, scale: float) -> np.ndarray:
    """The unit Gaussian of eq. 6, on values measured in `scale`."""
    # In place, since PhraseRank passes millions of values. The floor keeps out slow denormals.
    heights = np.square(values)
    heights *= -0.5 / max(scale, 1e-6) ** 2
    np.exp(np.maximum(heights, -40, out=heights), out=heights)
    heights /= (2 * np.pi) ** 0.5
    return heights


def normalised(weights: np.ndarray, axis: int | None) -> np.ndarray:
    """Probabilities along `axis`, none of them zero."""
    weights = weights + _TINY
    return weights / weights.sum(axis=axis, keepdims=True)
