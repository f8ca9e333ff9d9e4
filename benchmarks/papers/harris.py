"""The keypoints that the 2014 paper names: Harris corners, given a scale by a pyramid."""

import cv2
import numpy as np

from viewcone.shared.features.local import DESCRIPTOR_LENGTH, PAPER_RECIPE, Features
from viewcone.shared.photos.pixels import decode_grey

_LEVELS = 5  # half an octave apart
_CORNERS = 400  # at the finest level. In all, about as many as SIFT's own detector finds
_SIZE = 3.2  # twice SIFT's first scale


def harris(photo: bytes) -> Features:
    """Upright SIFT descriptors, with `Features`' layout but ordered by level."""
    grey = decode_grey(photo, PAPER_RECIPE.longest_side)
    frame = np.array(grey.shape[::-1]) * min(1, PAPER_RECIPE.longest_side / max(grey.shape))
    points, sizes, descriptors = [], [], []
    for level in range(_LEVELS):
        shrinking = 2 ** (level / 2)
        shape = np.ceil(frame / shrinking).astype(int).tolist()
        picture = cv2.resize(grey, shape, interpolation=cv2.INTER_AREA)
        corners, described = _corners(picture, _CORNERS >> level)
        points.append(corners * shrinking)
        sizes.append(np.full(len(corners), _SIZE * shrinking, np.float32))
        descriptors.append(described)
    return Features(*map(np.concatenate, (points, sizes, descriptors)), frame.astype(np.int32))


def _corners(picture: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    corners = cv2.goodFeaturesToTrack(picture, count, 1e-4, 3, useHarrisDetector=True)
    if corners is None:
        return np.empty((0, 2), np.float32), np.empty((0, DESCRIPTOR_LENGTH), np.uint8)
    corners = corners.reshape(-1, 2)
    keypoints = [cv2.KeyPoint(*corner, _SIZE, 0) for corner in corners.tolist()]
    return corners, cv2.SIFT.create().compute(picture, keypoints)[1].astype(np.uint8)
