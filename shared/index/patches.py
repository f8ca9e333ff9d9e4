"""Geometric verification of a reference photo by its patches, which outlast night and season."""

from typing import NamedTuple

import numpy as np

from viewcone.shared.compiled import compiled
from viewcone.shared.config import VerificationConfig
from viewcone.shared.index.hamming import set_bits
from viewcone.shared.index.verification import Match, matched


class PatchMatch(NamedTuple):
    match: Match  # of the mutually nearest patches
    # (ours, theirs): 1 for the same signature, and 0 for unrelated ones.
    likeness: np.ndarray
    centres: tuple[np.ndarray, np.ndarray]  # (ours, 2) and (theirs, 2), as shares of the photos


def verify_patches(
    query: np.ndarray, reference: np.ndarray, photo: int, config: VerificationConfig
) -> PatchMatch:
    """Both are (rows, columns, n) grids of signatures."""
    words = query.shape[2]
    likeness = _likeness(query.reshape(-1, words), reference.reshape(-1, words).T.copy())
    partners = likeness.argmax(axis=1)
    best = likeness[np.arange(len(partners)), partners]
    mutual = np.flatnonzero(best == likeness.max(axis=0)[partners])
    mutual = mutual[np.argsort(-best[mutual], kind="stable")]
    (ours, our_frame), (theirs, their_frame) = _keypoints(query), _keypoints(reference)
    pairs = ours[mutual], theirs[partners[mutual]], np.maximum(best[mutual], 0.01, dtype=float) ** 2
    centres = (ours[:, :2] + 0.5) / our_frame, (theirs[:, :2] + 0.5) / their_frame
    return PatchMatch(matched(photo, *pairs, our_frame, their_frame, 0, config), likeness, centres)


def _keypoints(grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    keypoints = np.ones((grid[..., 0].size, 3), np.float32)
    keypoints[:, 1], keypoints[:, 0] = np.divmod(np.arange(len(keypoints)), grid.shape[1])
    return keypoints, np.array(grid.shape[1::-1])


@compiled(nogil=True)
def _likeness(query: np.ndarray, by_word: np.ndarray) -> np.ndarray:
    """The reference is transposed, so that the inner loop vectorises."""
    likeness = np.empty((len(query), by_word.shape[1]), np.float32)
    bits, chance = np.empty(by_word.shape[1], np.int64), np.float32(32 * len(by_word))
    for ours in range(len(query)):
        bits[:] = 0
        for word in range(len(by_word)):
            for theirs in range(len(bits)):
                bits[theirs] += set_bits(query[ours, word] ^ by_word[word, theirs])
        for theirs in range(len(bits)):
            likeness[ours, theirs] = np.float32(1) - np.float32(bits[theirs]) / chance
    return likeness
