"""Where in the query a landmark is, and whether two landmarks are in different places."""

from collections.abc import Sequence
from itertools import combinations

import cv2
import numpy as np

from viewcone.shared.config import OutlineConfig
from viewcone.shared.index.verification import Match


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


def rivals_among(regions: Sequence[np.ndarray | None], config: OutlineConfig) -> np.ndarray:
    """(n, n) mask: two landmarks are rivals unless each has a part of the photo to itself."""
    rivals = ~np.eye(len(regions), dtype=bool)
    known = [(place, region) for place, region in enumerate(regions) if region is not None]
    for (one, first), (other, second) in combinations(known, 2):
        overlap, _ = cv2.intersectConvexConvex(first, second)
        smaller = min(cv2.contourArea(first), cv2.contourArea(second))
        rivals[one, other] = rivals[other, one] = overlap >= config.most_overlap * smaller
    return rivals
