"""From a photo to its features."""

import cv2
import numpy as np

from viewcone.shared.features.local import DESCRIPTOR_LENGTH, FeatureRecipe, Features
from viewcone.shared.features.sift_keypoints import BLUR, LAYERS, Keypoints, find_keypoints
from viewcone.shared.photos.pixels import decode_grey

_MOST_ENLARGEMENT = 1.5  # more finds no more matches
_FINEST_BLUR = BLUR * 2 ** (1 / LAYERS - 1)  # of the detector's first layer, in pixels


def describe(photo: bytes, recipe: FeatureRecipe) -> Features:
    return extract(decode_grey(photo, recipe.longest_side), recipe)


def extract(grey: np.ndarray, recipe: FeatureRecipe) -> Features:
    """Describe a (height, width) uint8 picture, brought first to the recipe's size."""
    grey = _resized(grey, recipe)
    found = find_keypoints(grey, recipe.max_features)
    frame = np.array(grey.shape[::-1], np.int32)
    return Features(found.points, found.sizes, _descriptors(grey, found), frame)


def _resized(grey: np.ndarray, recipe: FeatureRecipe) -> np.ndarray:
    side = max(grey.shape)
    scale = min(np.clip(side, recipe.least_side, recipe.longest_side) / side, _MOST_ENLARGEMENT)
    if scale == 1:
        return grey
    height, width = (max(1, round(each * scale)) for each in grey.shape)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(grey, (width, height), interpolation=method)


def _descriptors(grey: np.ndarray, found: Keypoints) -> np.ndarray:
    """Upright descriptors, from a pyramid that has the detector's blurs but is not doubled."""
    if not len(found.points):
        return np.empty((0, DESCRIPTOR_LENGTH), np.uint8)
    levels = found.octaves | (found.layers - 1) << 8  # as OpenCV packs them
    columns = (each.tolist() for each in (*found.points.T, found.sizes, levels))
    keypoints = [
        cv2.KeyPoint(x, y, size, 0, 0, level) for x, y, size, level in zip(*columns, strict=True)
    ]
    _, descriptors = cv2.SIFT.create(nOctaveLayers=LAYERS, sigma=_FINEST_BLUR).compute(
        grey, keypoints
    )
    return descriptors.astype(np.uint8)
