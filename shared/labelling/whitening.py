"""A pile's embeddings, adapted to that pile: what tells its places apart counts most.

As Radenović et al. (2018) do with labelled pairs, it whitens the differences between photos of one
place. Here those are the pairs that the recogniser is sure of.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

# Added to each direction's variance, whose mean is 1, as a small pile has few pairs.
_SHRINKAGE = 8
_MOST_PAIRS = 20_000


def whitened(vectors: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """(photos, d) of length 1. `pairs` is (n, 2) photos that match."""
    matched = coo_array((np.ones(len(pairs)), pairs.T), (len(vectors),) * 2)
    places = connected_components(matched, directed=False)[1]
    # Each place counts once, or the most photographed one would be the centre.
    centre = np.average(vectors, axis=0, weights=1 / np.bincount(places)[places])
    pairs = pairs[:: len(pairs) // _MOST_PAIRS + 1]
    differences = vectors[pairs[:, 0]] - vectors[pairs[:, 1]]
    variances, directions = np.linalg.eigh(differences.T @ differences)
    variances /= max(variances.mean(), 1e-9)
    result = (vectors - centre) @ directions / np.sqrt(variances + _SHRINKAGE)
    return result / np.maximum(np.linalg.norm(result, axis=1, keepdims=True), 1e-9)
