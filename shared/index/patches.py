"""Geometric verification of a reference photo by its patches, which outlast night and season."""

import numpy as np

from viewcone.shared.compiled import compiled
from viewcone.shared.config import VerificationConfig
from viewcone.shared.index.affine import consensus
from viewcone.shared.index.hamming import set_bits


def patch_support(query: np.ndarray, reference: np.ndarray, config: VerificationConfig) -> float:
    """The weighted number of mutually nearest patches that one affine map explains.

    Both are (rows, columns, n) signatures.
    """
    words = query.shape[2]
    ours, theirs, distances = _mutual_nearest(
        query.reshape(-1, words), reference.reshape(-1, words)
    )
    order = np.argsort(distances, kind="stable")
    weights = np.maximum(1 - distances[order] / (32 * words), 0.01) ** 2  # chance is half the bits
    source, target = _keypoints(theirs[order], reference), _keypoints(ours[order], query)
    _, inliers = consensus(source, target, weights, np.sqrt(query[..., 0].size), config)
    return float(weights[inliers].sum())


def _keypoints(patches: np.ndarray, grid: np.ndarray) -> np.ndarray:
    keypoints = np.ones((len(patches), 3), np.float32)
    keypoints[:, 1], keypoints[:, 0] = np.divmod(patches, grid.shape[1])
    return keypoints


@compiled(nogil=True)
def _mutual_nearest(
    query: np.ndarray, reference: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Indices into both of the pairs, and in how many bits each pair differs."""
    partners, distances = np.zeros(len(query), np.int64), np.full(len(query), 1 << 30)
    suitors, closest = np.zeros(len(reference), np.int64), np.full(len(reference), 1 << 30)
    for ours in range(len(query)):
        for theirs in range(len(reference)):
            distance = 0
            for word in range(query.shape[1]):
                distance += set_bits(query[ours, word] ^ reference[theirs, word])
            if distance < distances[ours]:
                partners[ours], distances[ours] = theirs, distance
            if distance < closest[theirs]:
                suitors[theirs], closest[theirs] = ours, distance
    mutual = np.flatnonzero(suitors[partners] == np.arange(len(query)))
    return mutual, partners[mutual], distances[mutual]
