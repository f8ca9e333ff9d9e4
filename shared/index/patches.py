"""Geometric verification of a reference photo by its patches, which outlast night and season."""

from functools import cache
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
    best: tuple[np.ndarray, np.ndarray]  # (ours,) and (theirs,): each patch's highest likeness
    centres: tuple[np.ndarray, np.ndarray]  # (ours, 2) and (theirs, 2), as shares of the photos

    def along(self, guide: Match, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
        """Where this map lays each of their patches, and how like it is to ours that lie there."""
        landing = guide.mapped(self.centres[1])
        return landing, _best_within(self.likeness, self.centres[0], landing.T.copy(), tolerance)


def verify_patches(
    query: np.ndarray, reference: np.ndarray, photo: int, config: VerificationConfig
) -> PatchMatch:
    """Both are (rows, columns, n) grids of signatures."""
    words = query.shape[2]
    likeness = _likeness(query.reshape(-1, words), reference.reshape(-1, words).T.copy())
    partners, their_best = likeness.argmax(axis=1), likeness.max(axis=0)
    best = likeness[np.arange(len(partners)), partners]
    mutual = np.flatnonzero(best == their_best[partners])
    mutual = mutual[np.argsort(-best[mutual], kind="stable")]
    ours, theirs = _grid(*query.shape[:2]), _grid(*reference.shape[:2])
    pairs = ours.keypoints[mutual], theirs.keypoints[partners[mutual]]
    weights = np.maximum(best[mutual], 0.01, dtype=float) ** 2
    match = matched(photo, *pairs, weights, ours.frame, theirs.frame, 0, config)
    return PatchMatch(match, likeness, (best, their_best), (ours.centres, theirs.centres))


class _Grid(NamedTuple):
    keypoints: np.ndarray
    frame: np.ndarray
    centres: np.ndarray


@cache
def _grid(rows: int, columns: int) -> _Grid:
    keypoints, frame = np.ones((rows * columns, 3), np.float32), np.array([columns, rows], np.int32)
    keypoints[:, 1], keypoints[:, 0] = np.divmod(np.arange(len(keypoints)), columns)
    return _Grid(keypoints, frame, (keypoints[:, :2] + 0.5) / frame)


@compiled(nogil=True, fastmath=True)
def _best_within(
    likeness: np.ndarray, centres: np.ndarray, by_axis: np.ndarray, tolerance: float
) -> np.ndarray:
    best = np.zeros(likeness.shape[1], np.float32)
    for ours in range(len(likeness)):
        x, y = centres[ours, 0], centres[ours, 1]
        for theirs in range(len(best)):
            is_near = (by_axis[0, theirs] - x) ** 2 + (by_axis[1, theirs] - y) ** 2 < tolerance**2
            best[theirs] = max(best[theirs], likeness[ours, theirs] * np.float32(is_near))
    return best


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
