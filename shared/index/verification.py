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
    """Pairs of alike features in the query and a reference photo, and the map that most obey.

    Points are shares of their photo's width and height.
    """

    photo: int
    ours: np.ndarray  # (n, 2) in the query
    theirs: np.ndarray  # (n, 2) in the reference
    weights: np.ndarray  # (n,) in (0, 1]: how alike each pair looks
    inliers: np.ndarray  # (n,) mask
    affine: np.ndarray  # (2, 3) from theirs to ours

    @cached_property
    def support(self) -> float:
        """The weighted number of inliers. Chance gives up to about 3, and 10 is a clear match."""
        return float(self.weights[self.inliers].sum())

    def misses(self, other: "Match") -> np.ndarray:
        """(pairs,) how far this map lays each of the other's pairs from where it is."""
        return np.hypot(*(self.mapped(other.theirs) - other.ours).T)

    def mapped(self, points: np.ndarray) -> np.ndarray:
        return points @ self.affine[:, :2].T + self.affine[:, 2]


def verify(
    query: QueryFeatures, rows: Rows, photo: int, turns: int, config: VerificationConfig
) -> Match:
    """`turns` are the anticlockwise quarter turns that make the reference lie as the query does."""
    ours, theirs = ((each.words, each.turns, each.signatures) for each in (query, rows))
    partners, distances = _mutual_nearest(*ours, *theirs, turns, config.farthest_bits)
    paired = np.flatnonzero(partners >= 0)
    paired = paired[np.argsort(distances[paired], kind="stable")]
    weights = np.minimum((BITS / 2 - distances[paired]) / (BITS / 2 - config.sure_bits), 1) ** 2
    keypoints = query.keypoints[paired], rows.keypoints(partners[paired])
    return matched(photo, *keypoints, weights, query.frame, rows.frame, turns, config)


def matched(
    photo: int,
    ours: np.ndarray,
    theirs: np.ndarray,
    weights: np.ndarray,
    our_frame: np.ndarray,
    their_frame: np.ndarray,
    turns: int,
    config: VerificationConfig,
) -> Match:
    """From (n, 3) pairs of keypoints in their frames' pixels, the most alike first."""
    source, turn = theirs.copy(), turning(their_frame, turns)
    source[:, :2] = theirs[:, :2] @ turn[:, :2].T + turn[:, 2]
    affine, inliers = consensus(source, ours, weights, float(our_frame.max()), config)
    linear = affine[:, :2] @ turn[:, :2]
    shift = affine[:, :2] @ turn[:, 2] + affine[:, 2] + (1 - linear.sum(axis=1)) / 2
    in_shares = np.column_stack([linear * their_frame, shift]) / our_frame[:, None]
    points = (ours[:, :2] + 0.5) / our_frame, (theirs[:, :2] + 0.5) / their_frame
    return Match(photo, *points, weights, inliers, in_shares)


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
