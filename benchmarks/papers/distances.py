"""The distances of the 2014 paper's Table 3, between distributions over landmarks.

Each has the signature of `shared.phrases.similarity.Distance`, and ignores λ.
"""

import numpy as np
from scipy.spatial.distance import cdist

from viewcone.shared.phrases.similarity import kl_factors, topic_votes


def euclidean(joint: np.ndarray, _: np.ndarray) -> np.ndarray:
    votes = topic_votes(joint)
    norms = np.square(votes).sum(axis=1)
    squares = votes @ (-2 * votes.T)
    squares += norms
    squares += norms[:, None]
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def kl(joint: np.ndarray, _: np.ndarray) -> np.ndarray:
    left, right = kl_factors(joint, np.ones(joint.shape[1]))
    return left @ right.T


def mean_kl(joint: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Symmetric KL: the mean of both directions."""
    one_way = kl(joint, weights)
    return (one_way + one_way.T) / 2


def earth_movers(joint: np.ndarray, _: np.ndarray) -> np.ndarray:
    """Landmarks have no order, so every move costs 1, and the least work is half the L1 gap."""
    # Few photos give many phrases the same distribution, and this has no fast matrix product.
    votes, rows = np.unique(topic_votes(joint), axis=0, return_inverse=True)
    return (cdist(votes, votes, "cityblock").astype(np.float32) / 2)[rows].take(rows, axis=1)
