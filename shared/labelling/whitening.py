"""A pile's embeddings, adapted to that pile: what tells its places apart counts most.

As Radenović et al. (2018) do with labelled pairs, it whitens the differences between photos of one
place. Here those are the pairs that verification has matched.
"""

from collections.abc import Sequence

import numpy as np

# Added to each direction's variance, whose mean is 1, as a small pile has few pairs.
_SHRINKAGE = 8
_MOST_PAIRS = 20_000


def whitened(vectors: np.ndarray, places: Sequence[list[int]], pairs: np.ndarray) -> np.ndarray:
    """(photos, d) of length 1. `places` are rough groups, and `pairs` is (n, 2) matching photos."""
    centre = np.mean([vectors[place].mean(axis=0) for place in places], axis=0)
    pairs = pairs[:: len(pairs) // _MOST_PAIRS + 1]
    differences = vectors[pairs[:, 0]] - vectors[pairs[:, 1]]
    variances, directions = np.linalg.eigh(differences.T @ differences)
    variances /= max(variances.mean(), 1e-9)
    result = (vectors - centre) @ directions / np.sqrt(variances + _SHRINKAGE)
    return result / np.maximum(np.linalg.norm(result, axis=1, keepdims=True), 1e-9)
