"""The parts of its two photos that a match claims. Points are shares of width and height."""

from collections.abc import Sequence
from itertools import combinations

import cv2
import numpy as np
from numpy.typing import ArrayLike

from viewcone.shared.config import RegionConfig
from viewcone.shared.index.verification import Match

_SIDE = 1000  # OpenCV's polygon functions expect pixels
_AROUND = np.ones((3, 3), np.uint8)


def at(grid: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns of a grid over the photo, in which (n, 2) points lie."""
    columns, rows = (points.clip(0, 0.9999) * grid.shape[1::-1]).astype(int).T
    return rows, columns


def covered(match: Match, config: RegionConfig) -> np.ndarray:
    """(2, cells, cells) masks of the query and the reference: the cells around each firm pair."""
    firm = match.inliers & (match.weights >= config.least_weight)
    grids = np.zeros((2, config.cells, config.cells), np.uint8)
    for grid, points in zip(grids, (match.ours, match.theirs), strict=True):
        grid[at(grid, points[firm])] = 1
        grid[:] = cv2.dilate(grid, _AROUND)
    return grids.view(bool)


def may_be_a_thing(supports: ArrayLike, covers: ArrayLike, config: RegionConfig) -> np.ndarray:
    """A landmark fills much of one photo or the other. A van, a sign or a stamp fills neither."""
    return np.greater_equal(supports, config.clear_support) & np.less(covers, config.thing_cover)


def most_cover(match: Match, config: RegionConfig) -> float:
    return covered(match, config).mean(axis=(1, 2)).max()


def outline(matches: Sequence[Match], config: RegionConfig) -> np.ndarray | None:
    """(corners, 2): the convex hull of what one landmark's matches, best first, cover."""
    points = [
        match.ours[match.inliers & (match.weights >= config.least_weight)]
        for match in matches
        if match.support >= config.outline_share * max(matches[0].support, config.clear_support)
    ]
    if sum(map(len, points)) < 3:
        return None
    corners = _hull(np.concatenate(points)) / _SIDE
    return corners if len(corners) >= 3 else None


def area(corners: np.ndarray | None) -> float:
    return 0 if corners is None else cv2.contourArea(_hull(corners)) / _SIDE**2


def rivals_among(regions: Sequence[np.ndarray | None], config: RegionConfig) -> np.ndarray:
    """(n, n) mask: two landmarks are rivals unless each has a part of the photo to itself."""
    rivals = ~np.eye(len(regions), dtype=bool)
    known = [(place, _hull(each)) for place, each in enumerate(regions) if each is not None]
    for (one, first), (other, second) in combinations(known, 2):
        overlap, _ = cv2.intersectConvexConvex(first, second)
        smaller = min(cv2.contourArea(first), cv2.contourArea(second))
        rivals[one, other] = rivals[other, one] = overlap >= config.most_overlap * smaller
    return rivals


def _hull(points: np.ndarray) -> np.ndarray:
    return cv2.convexHull((points * _SIDE).astype(np.float32)).reshape(-1, 2)
