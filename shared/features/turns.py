"""Mirroring a picture, and turning it anticlockwise as `numpy.rot90` does, on its features."""

import numpy as np

from viewcone.shared.features.local import Features, LocalExtractor

TURNS = 4


def turning(frame: np.ndarray, turns: int) -> np.ndarray:
    """The (2, 3) affine map from a (width, height) frame's pixels to the turned picture's."""
    right, bottom = frame - 1
    maps = [
        [[1, 0, 0], [0, 1, 0]],
        [[0, 1, 0], [-1, 0, right]],
        [[-1, 0, right], [0, -1, bottom]],
        [[0, -1, bottom], [1, 0, 0]],
    ]
    return np.array(maps[turns % TURNS], np.float32)


def turned(features: Features, extractor: LocalExtractor, turns: int) -> Features:
    """The features of the turned picture, without describing it again."""
    affine = turning(features.frame, turns)
    return Features(
        points=features.points @ affine[:, :2].T + affine[:, 2],
        sizes=features.sizes,
        descriptors=extractor.turned(features.descriptors, turns),
        frame=np.roll(features.frame, turns),
    )


def mirrored(features: Features, extractor: LocalExtractor) -> Features | None:
    if (descriptors := extractor.mirrored(features.descriptors)) is None:
        return None
    points = features.points.copy()
    points[:, 0] = features.frame[0] - 1 - points[:, 0]
    return Features(points, features.sizes, descriptors, features.frame)
