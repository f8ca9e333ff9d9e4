"""Local features: keypoints with a descriptor each, and what any extractor of them offers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from viewcone.shared.photos.masks import mask_of
from viewcone.shared.photos.pixels import decode_grey
from viewcone.shared.photos.regions import Polygon


@dataclass(frozen=True)
class Features:
    """A picture's keypoints, strongest first, in the pixels of `frame`."""

    points: np.ndarray  # (n, 2) float32: x, y
    sizes: np.ndarray  # (n,) float32: twice the scale σ
    descriptors: np.ndarray  # (n, d), in the extractor's own compact form
    frame: np.ndarray  # (2,) int32: width, height

    def only(self, kept: np.ndarray | slice) -> "Features":
        return Features(self.points[kept], self.sizes[kept], self.descriptors[kept], self.frame)

    def outside(self, outlines: Sequence[Polygon]) -> "Features":
        """Without the features that lie in these regions, or that mostly describe them."""
        clear = (~mask_of(outlines, self.frame.tolist())).view(np.uint8)
        x, y = np.clip(self.points.round().astype(int), 0, self.frame - 1).T
        return self.only(cv2.distanceTransform(clear, cv2.DIST_L2, 3)[y, x] > self.sizes)


class LocalExtractor(Protocol):
    """Made from a `FeatureConfig`. Its features are upright: they have no orientation."""

    name: str  # features are stored under it, so it changes whenever they do
    longest_side: int  # of the picture that it wants
    turns: int  # 4 if `turned` can give a picture's descriptors any way up, and otherwise 1

    def extract(self, grey: np.ndarray) -> Features:
        """Describe a (height, width) uint8 picture."""

    def vectors(self, descriptors: np.ndarray) -> np.ndarray:
        """(n, d) float32 unit vectors, near each other where the descriptors are alike."""

    def turned(self, descriptors: np.ndarray, turns: int) -> np.ndarray:
        """What descriptors, or their vectors, become when their picture is turned."""

    def mirrored(self, descriptors: np.ndarray) -> np.ndarray | None:
        """The same when it is flipped from left to right, or None if that cannot be told."""


def describe(photo: bytes, extractor: LocalExtractor) -> Features:
    return extractor.extract(decode_grey(photo, extractor.longest_side))


def sample_descriptors(photos: Iterable[Features], count: int, seed: int) -> np.ndarray:
    """At most `count` of these photos' descriptors, drawn at random."""
    pooled = np.concatenate([features.descriptors for features in photos])
    return pooled[np.random.default_rng(seed).permutation(len(pooled))[:count]]
