"""Upright SIFT features of a grey picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from shared.vision.keypoints import BLUR, LAYERS, Keypoints, find_keypoints

DESCRIPTOR_LENGTH = 128

_FINEST_BLUR = BLUR * 2 ** (1 / LAYERS - 1)  # of the detector's first layer, in pixels


@dataclass(frozen=True)
class FeatureRecipe:
    """How large a picture to describe, and with how many features at most."""

    longest_side: int
    max_features: int

    @property
    def name(self) -> str:
        """A stable part of store keys. Its version changes whenever `extract`'s results do."""
        return f"sift2-{self.longest_side}px-{self.max_features}"


MATCHING_RECIPE = FeatureRecipe(longest_side=640, max_features=1500)
PAPER_RECIPE = FeatureRecipe(longest_side=320, max_features=1500)


@dataclass(frozen=True)
class Features:
    """A picture's keypoints, strongest first, in the pixels of `frame`."""

    points: np.ndarray  # (n, 2) float32: x, y
    sizes: np.ndarray  # (n,) float32: OpenCV's keypoint size, twice the scale σ
    descriptors: np.ndarray  # (n, 128) uint8
    frame: np.ndarray  # (2,) int32: width, height


def extract(grey: np.ndarray, recipe: FeatureRecipe) -> Features:
    """Describe a (height, width) uint8 picture, shrunk first if it exceeds the recipe's size."""
    grey = _shrunk(grey, recipe.longest_side)
    found = find_keypoints(grey, recipe.max_features)
    frame = np.array(grey.shape[::-1], np.int32)
    return Features(found.points, found.sizes, _describe(grey, found), frame)


def root_sift(descriptors: np.ndarray) -> np.ndarray:
    """(n, 128) float32 unit vectors whose dot product is SIFT's Hellinger kernel.

    Arandjelović and Zisserman (2012).
    """
    values = descriptors.astype(np.float32)
    values /= np.maximum(values.sum(axis=1, keepdims=True), 1)
    return np.sqrt(values, out=values)


def _shrunk(grey: np.ndarray, longest_side: int) -> np.ndarray:
    scale = longest_side / max(grey.shape)
    if scale >= 1:
        return grey
    height, width = (max(1, round(side * scale)) for side in grey.shape)
    return cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA)


def _describe(grey: np.ndarray, found: Keypoints) -> np.ndarray:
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
