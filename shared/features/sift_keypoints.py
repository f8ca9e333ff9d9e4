"""SIFT's keypoints: extrema of the difference of Gaussians (Lowe, 2004, sections 3 and 4).

OpenCV finds the same ones but takes much longer, as it also works out each one's orientations,
which upright descriptors ignore.
"""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from viewcone.shared.compiled import compiled

LAYERS = 3  # searched in each octave
BLUR = 1.6  # of an octave's first level, in its own pixels

# A doubled picture is taken to have a blur of 1. In float32, the levels equal OpenCV's to the bit.
_FIRST_BLUR = float(np.sqrt(np.float32(BLUR) ** 2 - 1))
_LEVEL_BLURS = BLUR * 2 ** (np.arange(LAYERS + 3) / LAYERS)
_LEAST_CONTRAST = 0.02 * 255 / LAYERS  # half of OpenCV's, so that night photos fill their quota
_FLAT = np.float32(0.004)  # grey levels: a smaller difference is rounding error
_MOST_ELONGATION = 10.0  # the ratio of principal curvatures: more is an edge
_BORDER = 5
_REFINEMENTS = 5


class Keypoints(NamedTuple):
    points: np.ndarray  # (n, 2) float32: x, y
    sizes: np.ndarray  # (n,) float32: twice the scale σ
    octaves: np.ndarray  # (n,) int: 0 is the doubled picture's
    layers: np.ndarray  # (n,) int, from 1


def find_keypoints(grey: np.ndarray, count: int) -> Keypoints:
    """The strongest keypoints of a (height, width) uint8 picture, strongest first."""
    found = [_extrema(levels) for levels in _octaves(grey)]
    octaves = np.repeat(np.arange(len(found)), [len(each) for each in found])
    x, y, level, layers, contrasts = np.concatenate([np.empty((0, 5)), *found]).T
    pixel = 2.0 ** (octaves - 1)
    points = (np.column_stack([x, y]) * pixel[:, None]).astype(np.float32)
    sizes = (2 * BLUR * 2 ** (level / LAYERS) * pixel).astype(np.float32)
    # Two extrema may settle on one spot.
    _, distinct = np.unique(points.view(np.complex64), return_index=True)
    best = distinct[np.argsort(-contrasts[distinct], kind="stable")[:count]]
    return Keypoints(points[best], sizes[best], octaves[best], layers[best].astype(int))


def _octaves(grey: np.ndarray) -> Iterator[np.ndarray]:
    """(levels, height, width) float32 for each octave: the picture, ever more blurred."""
    doubled = cv2.resize(grey.astype(np.float32), None, fx=2, fy=2)
    first = cv2.GaussianBlur(doubled, (0, 0), _FIRST_BLUR)
    while min(first.shape) > 2 * _BORDER:
        levels = np.empty((len(_LEVEL_BLURS), *first.shape), np.float32)
        levels[0] = first
        for level, added in enumerate(np.sqrt(np.diff(_LEVEL_BLURS**2))):
            cv2.GaussianBlur(levels[level], (0, 0), added, levels[level + 1])
        yield levels
        half = first.shape[1] // 2, first.shape[0] // 2
        first = cv2.resize(levels[LAYERS], half, interpolation=cv2.INTER_NEAREST)


@compiled(nogil=True)
def _extrema(levels: np.ndarray) -> np.ndarray:
    """(n, 5) rows of x, y, level, layer and contrast. Layer i lies between levels i and i + 1."""
    depth, height, width = levels.shape
    found = [0.0 for _ in range(0)]  # so that numba knows its type
    # Only the last three rows of each layer are kept, in rotation: they stay in the cache.
    window = np.zeros((depth - 1, 3, width), np.float32)
    for y in range(_BORDER - 2, height - _BORDER):
        for layer in range(depth - 1):
            for x in range(width):
                window[layer, (y + 1) % 3, x] = (
                    levels[layer + 1, y + 1, x] - levels[layer, y + 1, x]
                )
        for layer in range(1, LAYERS + 1 if y >= _BORDER else 0):
            peaks = _peaks(window[layer, y % 3], window[layer - 1 : layer + 2].reshape(9, width))
            for x in range(_BORDER, width - _BORDER):
                if peaks[np.uint64(x - 1)]:
                    keypoint = _refined(levels, layer, y, x)
                    if keypoint[4] >= _LEAST_CONTRAST:
                        found.extend(keypoint)
    return np.array(found).reshape(-1, 5)


@compiled(fastmath=True)
def _peaks(row: np.ndarray, around: np.ndarray) -> np.ndarray:
    """Whether each inner value of a row outdoes its 26 neighbours. No branch, so it vectorises."""
    highs, lows = np.empty_like(row), np.empty_like(row)
    for x in range(len(row)):
        high, low = _FLAT, -_FLAT
        for other in range(9):
            high, low = max(high, around[other, x]), min(low, around[other, x])
        highs[x], lows[x] = high, low
    peaks = np.empty(len(row) - 2, np.bool_)
    for x in range(len(peaks)):
        high, low = (
            max(highs[x], highs[x + 1], highs[x + 2]),
            min(lows[x], lows[x + 1], lows[x + 2]),
        )
        peaks[x] = (row[x + 1] >= high) | (row[x + 1] <= low)
    return peaks


@compiled()
def _at(levels: np.ndarray, layer: int, y: int, x: int) -> float:
    return np.float64(levels[layer + 1, y, x] - levels[layer, y, x])


@compiled()
def _refined(levels: np.ndarray, layer: int, y: int, x: int) -> tuple[float, ...]:
    """Move to the peak of a fitted quadratic. The contrast is 0 where there is no sound one."""
    _, height, width = levels.shape
    for _ in range(_REFINEMENTS):
        here = _at(levels, layer, y, x)
        right, left = _at(levels, layer, y, x + 1), _at(levels, layer, y, x - 1)
        down, up = _at(levels, layer, y + 1, x), _at(levels, layer, y - 1, x)
        coarser, finer = _at(levels, layer + 1, y, x), _at(levels, layer - 1, y, x)
        slope = (right - left) / 2, (down - up) / 2, (coarser - finer) / 2
        xx, yy, ss = right + left - 2 * here, down + up - 2 * here, coarser + finer - 2 * here
        xy = _mixed_derivative(levels, layer, y, x, (0, 0, 1), (0, 1, 0))
        xs = _mixed_derivative(levels, layer, y, x, (0, 0, 1), (1, 0, 0))
        ys = _mixed_derivative(levels, layer, y, x, (0, 1, 0), (1, 0, 0))
        dx, dy, ds = _newton_step(slope, (xx, xy, xs), (xy, yy, ys), (xs, ys, ss))
        if max(abs(dx), abs(dy), abs(ds)) < 0.5:
            most = (_MOST_ELONGATION + 1) ** 2 / _MOST_ELONGATION
            is_corner = (xx + yy) ** 2 < most * (xx * yy - xy * xy)
            contrast = abs(here + _dot(slope, (dx, dy, ds)) / 2) if is_corner else 0.0
            return x + dx, y + dy, layer + ds, float(layer), contrast
        if max(abs(dx), abs(dy), abs(ds)) > width + height:
            break
        x, y, layer = x + round(dx), y + round(dy), layer + round(ds)
        is_inside = _BORDER <= x < width - _BORDER and _BORDER <= y < height - _BORDER
        if not (is_inside and 1 <= layer <= LAYERS):
            break
    return 0.0, 0.0, 0.0, 0.0, 0.0


Step = tuple[int, int, int]  # in layer, y and x
Vector = tuple[float, float, float]


@compiled()
def _mixed_derivative(
    levels: np.ndarray, layer: int, y: int, x: int, first: Step, second: Step
) -> float:
    """The mixed second derivative along two axes."""
    total = 0.0
    for along in (1, -1):
        for across in (1, -1):
            total += (along * across) * _at(
                levels,
                layer + along * first[0] + across * second[0],
                y + along * first[1] + across * second[1],
                x + along * first[2] + across * second[2],
            )
    return total / 4


@compiled()
def _newton_step(slope: Vector, first: Vector, second: Vector, third: Vector) -> Vector:
    """−H⁻¹ slope for the symmetric H of these rows, by Cramer's rule."""
    inverse = _cross(second, third), _cross(third, first), _cross(first, second)
    volume = _dot(first, inverse[0])
    scale = -1 / volume if volume else 0.0
    return (
        scale * _dot(inverse[0], slope),
        scale * _dot(inverse[1], slope),
        scale * _dot(inverse[2], slope),
    )


@compiled()
def _dot(left: Vector, right: Vector) -> float:
    return left[0] * right[0] + left[1] * right[1] + left[2] * right[2]


@compiled()
def _cross(left: Vector, right: Vector) -> Vector:
    return (
        left[1] * right[2] - left[2] * right[1],
        left[2] * right[0] - left[0] * right[2],
        left[0] * right[1] - left[1] * right[0],
    )
