"""Where in the query a landmark is, and which of two landmarks is the more prominent."""

from collections.abc import Sequence

import cv2
import numpy as np

from viewcone.shared.index.verification import Match

_MOST_PHOTOS = 4
_LEAST_SUPPORT = 3.0
_LEAST_SHARE = 1 / 3  # of the best photo's support
_LEAST_WEIGHT = 0.3  # fainter pairs agree with a map by chance too often
_SAME_THING = 0.25  # the overlap, as a share of the smaller outline
_MORE_PROMINENT = 1.5


def outline(matches: Sequence[Match]) -> np.ndarray | None:
    """(corners, 2) float32: the convex hull of what one landmark's matches, best first, cover."""
    least = max(_LEAST_SUPPORT, _LEAST_SHARE * matches[0].support) if matches else 0
    points = [
        match.query_points[match.weights >= _LEAST_WEIGHT]
        for match in matches[:_MOST_PHOTOS]
        if match.support >= least
    ]
    if sum(map(len, points)) < 3:
        return None
    corners = cv2.convexHull(np.concatenate(points)).reshape(-1, 2)
    return corners if len(corners) >= 3 else None


def stands_out(second: np.ndarray | None, first: np.ndarray | None) -> bool:
    """Whether `second` outlines something else than `first` does, and something much larger."""
    if first is None or second is None:
        return False
    overlap, _ = cv2.intersectConvexConvex(first, second)
    area = cv2.contourArea(first)
    return overlap < _SAME_THING * area and cv2.contourArea(second) > _MORE_PROMINENT * area
