"""Upright SIFT features of a grey picture."""

from dataclasses import dataclass

import cv2
import numpy as np

DESCRIPTOR_LENGTH = 128

_LAYERS = 3  # per octave, as in Lowe (2004)
_CONTRAST_THRESHOLD = 0.02  # half of OpenCV's, so that night photos fill their quota too
_FINEST_BLUR = 1.6 * 2 ** (1 / _LAYERS - 1)  # of the detector's first layer, in pixels
_SMALLEST_SIDE = 8


@dataclass(frozen=True)
class FeatureRecipe:
    """How large a picture to describe, and with how many features at most."""

    longest_side: int
    max_features: int

    @property
    def name(self) -> str:
        """A stable part of store keys. Its version changes whenever `extract`'s results do."""
        return f"sift1-{self.longest_side}px-{self.max_features}"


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
    keypoints = _detect(grey, recipe.max_features) if min(grey.shape) >= _SMALLEST_SIDE else []
    return Features(
        points=np.array([keypoint.pt for keypoint in keypoints], np.float32).reshape(-1, 2),
        sizes=np.array([keypoint.size for keypoint in keypoints], np.float32),
        descriptors=_describe(grey, keypoints),
        frame=np.array(grey.shape[::-1], np.int32),
    )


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


def _detect(grey: np.ndarray, count: int) -> list[cv2.KeyPoint]:
    # OpenCV repeats a keypoint for each of its orientations, so ask for more than are kept.
    detector = cv2.SIFT.create(count * 3 // 2, _LAYERS, _CONTRAST_THRESHOLD)
    distinct = {keypoint.pt: keypoint for keypoint in detector.detect(grey, None)}
    ranked = sorted(distinct.values(), key=lambda keypoint: (-keypoint.response, keypoint.pt))
    return ranked[:count]


def _describe(grey: np.ndarray, keypoints: list[cv2.KeyPoint]) -> np.ndarray:
    """Upright descriptors, from a pyramid that has the detector's blurs but is not doubled.

    Setting the angle means building a second pyramid. This one has a quarter of the pixels.
    """
    if not keypoints:
        return np.empty((0, DESCRIPTOR_LENGTH), np.uint8)
    for keypoint in keypoints:
        octave, layer = (keypoint.octave + 1) & 0xFF, (keypoint.octave >> 8) & 0xFF
        keypoint.octave = octave | (layer - 1) << 8
        keypoint.angle = 0
    _, descriptors = cv2.SIFT.create(nOctaveLayers=_LAYERS, sigma=_FINEST_BLUR).compute(
        grey, keypoints
    )
    return descriptors.astype(np.uint8)
