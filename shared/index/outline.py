"""Where in the query a landmark is, and which of two landmarks is the more prominent."""

from collections.abc import Sequence

import cv2
import numpy as np

from viewcone.shared.config import OutlineConfig
from viewcone.shared.index.verification import Match

_SAME_THING = 0.25  # the overlap, as a share of the smaller outline
_MORE_PROMINENT = 1.5


def outline(matches: Sequence[Match], config: OutlineConfig) -> np.ndarray | None:
    """(corners, 2) float32: the convex hull of what one landmark's matches, best first, cover."""
    least = max(config.least_support, config.least_share * matches[0].support) if matches else 0
    points = [
        match.query_points[match.weights >= config.least_weight]
        for match in matches[: config.most_photos]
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
