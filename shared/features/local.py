"""What describes a picture: upright SIFT features."""

from dataclasses import dataclass

import numpy as np

DESCRIPTOR_LENGTH = 128


@dataclass(frozen=True)
class FeatureRecipe:
    """How large a picture to describe, and with how many features at most."""

    longest_side: int
    max_features: int
    least_side: int = 0  # a picture whose longest side is shorter is enlarged

    @property
    def name(self) -> str:
        """A stable part of store keys. Its version changes whenever extraction's results do."""
        return f"sift2-{self.least_side}to{self.longest_side}px-{self.max_features}"


# At 320 px a photo fills under half of its quota, and is often too faint to verify.
MATCHING_RECIPE = FeatureRecipe(longest_side=640, max_features=1500, least_side=480)
PAPER_RECIPE = FeatureRecipe(longest_side=320, max_features=1500)


@dataclass(frozen=True)
class Features:
    """A picture's keypoints, strongest first, in the pixels of `frame`."""

    points: np.ndarray  # (n, 2) float32: x, y
    sizes: np.ndarray  # (n,) float32: OpenCV's keypoint size, twice the scale σ
    descriptors: np.ndarray  # (n, 128) uint8
    frame: np.ndarray  # (2,) int32: width, height


def root_sift(descriptors: np.ndarray) -> np.ndarray:
    """(n, 128) float32 unit vectors whose dot product is SIFT's Hellinger kernel.

    Arandjelović and Zisserman (2012).
    """
    values = descriptors.astype(np.float32)
    values /= np.maximum(values.sum(axis=1, keepdims=True), 1)
    return np.sqrt(values, out=values)
