"""The affine map that most matched keypoints agree on.

Two upright keypoints fix a scale and a shift, so each strong pair is a hypothesis of its own and
nothing is random (Philbin et al., 2007). The best few are refined by least squares.
"""

from typing import NamedTuple

import numpy as np

from viewcone.shared.compiled import compiled
from viewcone.shared.config import VerificationConfig


class _Limits(NamedTuple):
    """Part of `VerificationConfig`, in a form that numba takes."""

    hypotheses: int
    refined: int
    widest: float
    scale_tolerance: float
    drift: float
    reach: float
    most_stretch: float


def consensus(
    source: np.ndarray,
    target: np.ndarray,
    weights: np.ndarray,
    side: float,
    config: VerificationConfig,
) -> tuple[np.ndarray, np.ndarray]:
    """The (2, 3) map from source to target, and the (n,) mask of the pairs that it explains.

    `source` and `target` are (n, 3) rows of x, y and size, in order of falling weight.
    `side` is the longest of the target's picture.
    """
    limits = _Limits(*(getattr(config, name) for name in _Limits._fields))
    return _consensus(source, target, weights, config.tolerance * side, limits)


@compiled(nogil=True)
def _consensus(
    source: np.ndarray, target: np.ndarray, weights: np.ndarray, tolerance: float, limits: _Limits
) -> tuple[np.ndarray, np.ndarray]:
    log_scales = np.zeros(len(weights))
    for pair in range(len(weights)):
        log_scales[pair] = np.log(target[pair, 2] / source[pair, 2])
    agreeing = np.zeros((min(limits.hypotheses, len(weights)), len(weights)), np.bool_)
    supports = np.zeros(len(agreeing))
    for seed in range(len(agreeing)):
        supports[seed] = _seed(
            seed, source, target, log_scales, weights, tolerance, limits, agreeing[seed]
        )

    best_support, best_affine, best = 0.0, np.zeros((2, 3)), np.zeros(len(weights), np.bool_)
    for _ in range(min(limits.refined, len(agreeing))):
        seed = 0
        for other in range(len(supports)):
            seed = other if supports[other] > supports[seed] else seed
        supports[seed] = -1
        inliers, affine, support = agreeing[seed], best_affine, 0.0
        for step in range(int(2 * limits.widest)):  # the last two at the tolerance itself
            factor = max(limits.widest - step / 2, 1.0)
            affine = _fit(source, target, log_scales, weights, inliers, tolerance)
            support = _select(
                affine, source, target, log_scales, weights, factor * tolerance, limits, inliers
            )
            if support == 0:
                break
        if support > best_support:
            best_support, best_affine, best = support, affine, inliers
    return best_affine, best


@compiled()
def _seed(
    seed: int,
    source: np.ndarray,
    target: np.ndarray,
    log_scales: np.ndarray,
    weights: np.ndarray,
    tolerance: float,
    limits: _Limits,
    agreeing: np.ndarray,
) -> float:
    """Mark the pairs that roughly agree with one pair's scale and shift; return their weight."""
    scale, support = np.exp(log_scales[seed]), 0.0
    for pair in range(len(weights)):
        x = scale * (source[pair, 0] - source[seed, 0])
        y = scale * (source[pair, 1] - source[seed, 1])
        miss_x = target[pair, 0] - target[seed, 0] - x
        miss_y = target[pair, 1] - target[seed, 1] - y
        agreeing[pair] = (
            (miss_x * miss_x + miss_y * miss_y < tolerance**2 + limits.drift**2 * (x * x + y * y))
            & (x * x + y * y < (limits.reach * tolerance) ** 2)
            & (abs(log_scales[pair] - log_scales[seed]) < limits.scale_tolerance)
        )
        support += weights[pair] * agreeing[pair]
    return support


@compiled()
def _fit(
    source: np.ndarray,
    target: np.ndarray,
    log_scales: np.ndarray,
    weights: np.ndarray,
    inliers: np.ndarray,
    tolerance: float,
) -> np.ndarray:
    """Weighted least squares, drawn to the keypoints' own scale so that one pair is enough."""
    sums = np.zeros((5, 3))  # of (x, y, x', y', log scale) × (x, y, 1)
    total, count = 0.0, 0
    for pair in range(len(weights)):
        if inliers[pair]:
            x, y = np.float64(source[pair, 0]), np.float64(source[pair, 1])
            values = (
                x,
                y,
                np.float64(target[pair, 0]),
                np.float64(target[pair, 1]),
                log_scales[pair],
            )
            for row in range(5):
                sums[row, 0] += weights[pair] * values[row] * x
                sums[row, 1] += weights[pair] * values[row] * y
                sums[row, 2] += weights[pair] * values[row]
            total += weights[pair]
            count += 1
    mean_x, mean_y, scale = sums[0, 2] / total, sums[1, 2] / total, np.exp(sums[4, 2] / total)
    pull = (2 * tolerance / scale) ** 2 * total / count
    for row in range(4):
        prior = pull if row < 2 else pull * scale
        sums[row, 0] += prior * (row % 2 == 0) - sums[row, 2] * mean_x
        sums[row, 1] += prior * (row % 2 == 1) - sums[row, 2] * mean_y
    xx, xy, yy = sums[0, 0], sums[0, 1], sums[1, 1]
    affine = np.zeros((2, 3))
    for axis in range(2):
        with_x, with_y, mean = sums[2 + axis, 0], sums[2 + axis, 1], sums[2 + axis, 2] / total
        affine[axis, 0] = (with_x * yy - with_y * xy) / (xx * yy - xy * xy)
        affine[axis, 1] = (with_y * xx - with_x * xy) / (xx * yy - xy * xy)
        affine[axis, 2] = mean - affine[axis, 0] * mean_x - affine[axis, 1] * mean_y
    return affine


@compiled()
def _select(
    affine: np.ndarray,
    source: np.ndarray,
    target: np.ndarray,
    log_scales: np.ndarray,
    weights: np.ndarray,
    tolerance: float,
    limits: _Limits,
    inliers: np.ndarray,
) -> float:
    """Mark the pairs that `affine` explains; return their weight, or 0 if no camera could do it."""
    xx, xy, yx, yy = affine[0, 0], affine[0, 1], affine[1, 0], affine[1, 1]
    area = xx * yy - xy * yx
    if xx * xx + xy * xy + yx * yx + yy * yy >= limits.most_stretch * area:
        return 0.0
    log_scale, support = np.log(area) / 2, 0.0
    for pair in range(len(weights)):
        miss_x = xx * source[pair, 0] + xy * source[pair, 1] + affine[0, 2] - target[pair, 0]
        miss_y = yx * source[pair, 0] + yy * source[pair, 1] + affine[1, 2] - target[pair, 1]
        inliers[pair] = (miss_x * miss_x + miss_y * miss_y < tolerance**2) & (
            abs(log_scales[pair] - log_scale) < limits.scale_tolerance
        )
        support += weights[pair] * inliers[pair]
    return support
