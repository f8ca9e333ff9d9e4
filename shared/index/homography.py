"""Carrying an outline from one photo to another. Points are shares of their photo's size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from viewcone.shared.index.verification import Match

LEAST_SUPPORT, LEAST_INLIERS = 4, 7
LOOSE, TIGHT = 0.08, 0.01  # how far a pair may miss the affine map, and then the homography
# A pair says less of an outline beyond this share of its size from its middle, or of the photo's.
INSIDE, NEAR, FAR_WEIGHT = 0.3, 0.12, 0.01
MOST_BEND = 0.2  # of an outline's size
SURE_PAIRS = 4.0  # of all photos together, around the outline
SAME_PLACE, MOST_DISSENT = 0.3, 0.25  # of an outline's size; of the pairs that agree
SURE_INLIERS, SURE_AREA = 20, 0.1  # for a whole photo's homography


class Guess(NamedTuple):
    outline: np.ndarray  # (n, 2)
    pairs: float  # how many matched points lie around it


@dataclass(frozen=True)
class Homography:
    matrix: np.ndarray  # (3, 3) from theirs to ours
    theirs: np.ndarray  # (n, 2) the pairs that obey it
    ours: np.ndarray

    @property
    def is_sure(self) -> bool:
        area = cv2.contourArea(cv2.convexHull(self.theirs.astype(np.float32)))
        return len(self.theirs) >= SURE_INLIERS and area >= SURE_AREA

    def mapped(self, points: np.ndarray) -> np.ndarray:
        return cv2.perspectiveTransform(points[None].astype(float), self.matrix)[0]

    def carry(self, outline: np.ndarray) -> Guess:
        """A building is no plane, so the pairs around the outline correct the homography there.

        They count for nothing if their own affine map would put it elsewhere.
        """
        middle, reach = outline.mean(axis=0), np.hypot(INSIDE * np.ptp(outline, axis=0), NEAR)
        weights = np.exp(-(((self.theirs - middle) / reach) ** 2).sum(axis=1) / 2)
        shift = weights @ (self.ours - self.mapped(self.theirs)) / (weights.sum() + 1)
        carried, roots = self.mapped(outline) + shift, np.sqrt(weights + FAR_WEIGHT)[:, None]
        theirs, corners = (np.column_stack([it, np.ones(len(it))]) for it in (self.theirs, outline))
        flat = corners @ np.linalg.lstsq(roots * theirs, roots * self.ours)[0]
        is_steady = np.abs(carried - flat).max() < MOST_BEND * np.ptp(flat, axis=0).max() + TIGHT
        return Guess(carried, float(weights.sum()) * is_steady)


def homography_of(
    match: Match, locate: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> Homography | None:
    """`locate` takes our points from the view that was matched to its photo."""
    if match.support < LEAST_SUPPORT:
        return None
    near = np.linalg.norm(match.mapped(match.theirs) - match.ours, axis=1) < LOOSE
    theirs, ours = match.theirs[near], locate(match.ours[near])
    if len(theirs) < LEAST_INLIERS:
        return None
    # OpenCV's tolerances are meant for pixels.
    matrix, mask = cv2.findHomography(
        1e3 * theirs, 1e3 * ours, cv2.RANSAC, 1e3 * TIGHT, maxIters=100
    )
    if matrix is None or (inliers := mask[:, 0] > 0).sum() < LEAST_INLIERS:
        return None
    scale = np.array([1e3, 1e3, 1])
    return Homography(matrix * scale / scale[:, None], theirs[inliers], ours[inliers])


def agreed(guesses: Sequence[Guess]) -> Guess | None:
    """The guesses' mean. None if they rest on few pairs, or disagree, as over a row of windows."""
    if not guesses or not (best := max(guesses, key=lambda it: it.pairs)).pairs:
        return None
    size, middle = np.ptp(best.outline, axis=0) + TIGHT, best.outline.mean(axis=0)
    agreeing = [
        it for it in guesses if (np.abs(it.outline.mean(axis=0) - middle) < SAME_PLACE * size).all()
    ]
    pairs = sum(it.pairs for it in agreeing)
    if pairs < SURE_PAIRS or sum(it.pairs for it in guesses) > (1 + MOST_DISSENT) * pairs:
        return None
    alike = [it for it in agreeing if it.outline.shape == best.outline.shape]
    weights = [it.pairs**2 for it in alike]
    return Guess(np.average([it.outline for it in alike], axis=0, weights=weights), pairs)
