"""Watermarks, logos and borders: marks that photos of several landmarks carry alike."""

from collections.abc import Sequence

import numpy as np

from viewcone.shared.config import OverlayConfig
from viewcone.shared.index.labels import Labels
from viewcone.shared.index.rows import QueryFeatures
from viewcone.shared.index.verification import Match


def overlaid(
    query: QueryFeatures, matches: Sequence[Match], labels: Labels, config: OverlayConfig
) -> np.ndarray:
    """(n,) mask of the query's features that lie on such a mark."""
    side = float(query.frame.max())
    seen: dict[int, np.ndarray] = {}
    strong = [match for match in matches if match.support >= config.least_support]
    if len({labels.of_photo[match.photo] for match in strong}) >= config.least_landmarks:
        for match in strong:
            label = labels.of_photo[match.photo]
            copied = _copied_features(match, side, config)
            seen[label] = np.union1d(seen.get(label, copied), copied)
    counts = np.bincount(np.concatenate([np.empty(0, int), *seen.values()]))
    marks = query.keypoints[np.flatnonzero(counts >= config.least_landmarks), :2]
    if len(marks) < config.least_features:
        return np.zeros(len(query.keypoints), bool)
    offsets = np.abs(query.keypoints[:, None, :2] - marks)
    return (offsets.max(axis=2) < config.margin * side).any(axis=1)


def _copied_features(match: Match, side: float, config: OverlayConfig) -> np.ndarray:
    """The match's features if a scale and a shift alone explain it, as no new viewpoint does."""
    # As complex numbers, a quarter turn is a product.
    query, reference = (points @ (1, 1j) for points in (match.query_points, match.reference_points))
    reference = reference * (-1j) ** match.turns
    half = len(query) // 2
    spans = [np.abs(points - np.roll(points, half)) for points in (query, reference)]
    shifts = query - _median(spans[0] / np.maximum(spans[1], 1)) * reference
    misses = np.abs(shifts - _median(shifts.real) - 1j * _median(shifts.imag))
    copied = misses < config.copy_tolerance * side
    return match.query_features[copied & (copied.mean() >= config.copied_share)]


def _median(values: np.ndarray) -> float:
    """`np.median` takes ten times as long for so few, and a query among look-alikes needs 300."""
    ordered = np.sort(values)
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2
