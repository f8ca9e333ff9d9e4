"""Visual words: k-means centres, and the words nearest to a descriptor."""

import numpy as np

_ITERATIONS = 8  # retrieval gains nothing from a converged codebook
_BLOCK_CELLS = 1 << 20  # distances computed at once: few enough to stay in the cache


def learn_codebook(descriptors: np.ndarray, words: int, seed: int) -> np.ndarray:
    """(words, d) float32 centres of (n, d) float32 descriptors, by Lloyd's k-means.

    With fewer descriptors than words, the extra words repeat others and are never the nearest.
    """
    if len(descriptors) == 0:
        return np.zeros((words, descriptors.shape[1]), np.float32)
    order = np.random.default_rng(seed).permutation(len(descriptors))
    return k_means(descriptors, descriptors[np.resize(order, words)].astype(np.float32))


def k_means(descriptors: np.ndarray, codebook: np.ndarray) -> np.ndarray:
    """`codebook` holds the centres to start from."""
    for _ in range(_ITERATIONS):
        nearest, _ = nearest_words(descriptors, codebook, 1)
        codebook = recentred(codebook, descriptors, nearest[:, 0])
    return codebook


def recentred(codebook: np.ndarray, descriptors: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Each word moved to the mean of its descriptors. A word with none stays where it is."""
    from scipy import sparse  # slow to import, and queries never need it

    members = sparse.csr_array(
        (np.ones(len(words), np.float32), (words, np.arange(len(words)))),
        shape=(len(codebook), len(words)),
    )
    counts = members.sum(axis=1)[:, None]
    return np.where(counts > 0, members @ descriptors / np.maximum(counts, 1), codebook)


def nearest_words(
    descriptors: np.ndarray, codebook: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """(n, count) int32 word ids, nearest first, and their float32 squared distances.

    A codebook of fewer than `count` words gives a column for each of its words.
    """
    count = min(count, len(codebook))
    ids = np.empty((len(descriptors), count), np.int32)
    closeness = np.empty((len(descriptors), count), np.float32)
    half_norms = np.einsum("ij,ij->i", codebook, codebook) / 2
    step = max(1, _BLOCK_CELLS // len(codebook))
    for start in range(0, len(descriptors), step):
        block = slice(start, start + step)
        scores = descriptors[block] @ codebook.T
        scores -= half_norms
        rows = np.arange(len(scores))
        for rank in range(count):
            best = scores.argmax(axis=1)
            ids[block, rank], closeness[block, rank] = best, scores[rows, best]
            scores[rows, best] = -np.inf
    norms = np.einsum("ij,ij->i", descriptors, descriptors, dtype=np.float32)[:, None]
    return ids, np.maximum(norms - 2 * closeness, 0)
