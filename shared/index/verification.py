"""Geometric verification of one reference photo, from its rows alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewcone.shared.compiled import compiled
from viewcone.shared.config import VerificationConfig
from viewcone.shared.features.turns import TURNS, turning
from viewcone.shared.index.affine import consensus
from viewcone.shared.index.hamming import BITS, hamming
from viewcone.shared.index.rows import QueryFeatures, Rows


@dataclass(frozen=True)
class Match:
    """The pairs of features that one affine map explains."""

    photo: int  # index among the references
    turns: int  # anticlockwise quarter turns that make the reference lie as the query does
    query_features: np.ndarray  # (m,) indices
    query_points: np.ndarray  # (m, 2) in the query's frame
    reference_points: np.ndarray  # (m, 2) in the reference's frame
    weights: np.ndarray  # (m,) in (0, 1]: how alike each pair looks

    @cached_property
    def support(self) -> float:
        """The weighted number of pairs. Chance gives up to about 3, and 10 is a clear match."""
        return float(self.weights.sum())


def verify(
    query: QueryFeatures, rows: Rows, photo: int, turns: int, config: VerificationConfig
) -> Match:
    ours, theirs = ((each.words, each.turns, each.signatures) for each in (query, rows))
    partners, distances = _mutual_nearest(*ours, *theirs, turns, config.farthest_bits)
    paired = np.flatnonzero(partners >= 0)
    paired = paired[np.argsort(distances[paired], kind="stable")]
    weights = np.minimum((BITS / 2 - distances[paired]) / (BITS / 2 - config.sure_bits), 1) ** 2
    source, target = rows.keypoints(partners[paired]), query.keypoints[paired]
    points, turn = source[:, :2].copy(), turning(rows.frame, turns)
    source[:, :2] = points @ turn[:, :2].T + turn[:, 2]
    _, inliers = consensus(source, target, weights, float(query.frame.max()), config)
    return Match(
        photo=photo,
        turns=turns,
        query_features=paired[inliers],
        query_points=target[inliers, :2],
        reference_points=points[inliers],
        weights=weights[inliers],
    )


@compiled(nogil=True)
def _mutual_nearest(
    query_words: np.ndarray,
    query_turns: np.ndarray,
    query_signatures: np.ndarray,
    words: np.ndarray,
    turns: np.ndarray,
    signatures: np.ndarray,
    turn: int,
    farthest: int,
) -> tuple[np.ndarray, np.ndarray]:
    """For each query feature, the reference feature that also likes it best, or −1; and how far."""
    firsts = np.full(1 << 16, len(words), np.uint16)  # where each word's run of features begins
    for row in range(len(words) - 1, -1, -1):
        firsts[words[row]] = row
    partners, distances = np.full(len(query_words), -1), np.full(len(query_words), farthest + 1)
    suitors, closest = np.full(len(words), -1), np.full(len(words), farthest + 1)
    for feature in range(len(query_words)):
        for rank in range(query_words.shape[1]):
            word = query_words[feature, rank]
            for row in range(firsts[word], len(words)):
                if words[row] != word:
                    break
                if (turns[row] + turn) % TURNS != query_turns[feature, rank]:
                    continue
                low, high = query_signatures[feature, rank, 0], query_signatures[feature, rank, 1]
                distance = hamming(low, high, signatures, row)
                if distance < distances[feature]:
                    partners[feature], distances[feature] = row, distance
                if distance < closest[row]:
                    suitors[row], closest[row] = feature, distance
    for feature in range(len(query_words)):
        if partners[feature] >= 0 and suitors[partners[feature]] != feature:
            partners[feature] = -1
    return partners, distances
