"""Upright SIFT (Lowe, 2004), compared as RootSIFT (Arandjelović and Zisserman, 2012)."""

import cv2
import numpy as np

from viewcone.shared.config import FeatureConfig
from viewcone.shared.features.local import Features
from viewcone.shared.features.sift_keypoints import BLUR, LAYERS, Keypoints, find_keypoints
from viewcone.shared.features.turns import TURNS

_MOST_ENLARGEMENT = 1.5  # more finds no more matches
_FINEST_BLUR = BLUR * 2 ** (1 / LAYERS - 1)  # of the detector's first layer, in pixels
# A descriptor is 4 × 4 cells of 8 directions. A turn moves the cells, and the directions by two.
_BINS = np.arange(128).reshape(4, 4, 8)
_ORDERS = [np.roll(np.rot90(_BINS, turns), 2 * turns, axis=2).ravel() for turns in range(TURNS)]
_MIRRORED = _BINS[:, ::-1, (4 - np.arange(8)) % 8].ravel()


class Sift:
    turns = TURNS

    def __init__(self, config: FeatureConfig) -> None:
        self._config, self.longest_side = config, config.longest_side
        self.name = f"sift2-{config.least_side}to{config.longest_side}px-{config.max_features}"

    def extract(self, grey: np.ndarray) -> Features:
        grey = _resized(grey, self._config.least_side, self.longest_side)
        found = find_keypoints(grey, self._config.max_features)
        frame = np.array(grey.shape[::-1], np.int32)
        return Features(found.points, found.sizes, _descriptors(grey, found), frame)

    def vectors(self, descriptors: np.ndarray) -> np.ndarray:
        """Their dot product is SIFT's Hellinger kernel."""
        values = descriptors.astype(np.float32)
        values /= np.maximum(values.sum(axis=1, keepdims=True), 1)
        return np.sqrt(values, out=values)

    def turned(self, descriptors: np.ndarray, turns: int) -> np.ndarray:
        return descriptors[:, _ORDERS[turns % TURNS]]

    def mirrored(self, descriptors: np.ndarray) -> np.ndarray:
        return descriptors[:, _MIRRORED]


def _resized(grey: np.ndarray, least_side: int, longest_side: int) -> np.ndarray:
    side = max(grey.shape)
    scale = min(np.clip(side, least_side, longest_side) / side, _MOST_ENLARGEMENT)
    if scale == 1:
        return grey
    height, width = (max(1, round(each * scale)) for each in grey.shape)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(grey, (width, height), interpolation=method)


def _descriptors(grey: np.ndarray, found: Keypoints) -> np.ndarray:
    """Upright descriptors, from a pyramid that has the detector's blurs but is not doubled."""
    if not len(found.points):
        return np.empty((0, _BINS.size), np.uint8)
    levels = found.octaves | (found.layers - 1) << 8  # as OpenCV packs them
    columns = (each.tolist() for each in (*found.points.T, found.sizes, levels))
    keypoints = [
        cv2.KeyPoint(x, y, size, 0, 0, level) for x, y, size, level in zip(*columns, strict=True)
    ]
    _, descriptors = cv2.SIFT.create(nOctaveLayers=LAYERS, sigma=_FINEST_BLUR).compute(
        grey, keypoints
    )
    return descriptors.astype(np.uint8)
