"""Quarter turns of a picture, anticlockwise as `numpy.rot90` makes them, done on its features."""

import numpy as np

from viewcone.shared.features.local import DESCRIPTOR_LENGTH, Features

TURNS = 4

# A descriptor is 4 × 4 cells of 8 directions. A turn moves the cells, and the directions by two.
_BINS = np.arange(DESCRIPTOR_LENGTH).reshape(4, 4, 8)
_ORDERS = [np.roll(np.rot90(_BINS, turns), 2 * turns, axis=2).ravel() for turns in range(TURNS)]


def turned_descriptors(descriptors: np.ndarray, turns: int) -> np.ndarray:
    """What (n, 128) upright descriptors become when their picture is turned."""
    return descriptors[:, _ORDERS[turns % TURNS]]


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


def turned(features: Features, turns: int) -> Features:
    """The features of the turned picture, without describing it again."""
    affine = turning(features.frame, turns)
    return Features(
        points=features.points @ affine[:, :2].T + affine[:, 2],
        sizes=features.sizes,
        descriptors=turned_descriptors(features.descriptors, turns),
        frame=np.roll(features.frame, turns),
    )
