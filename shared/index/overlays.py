"""Watermarks, logos and a phone's stamp: marks that photos carry alike, whatever they show."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from viewcone.shared.config import OverlayConfig
from viewcone.shared.index.labels import Labels
from viewcone.shared.index.rows import QueryFeatures, Rows
from viewcone.shared.index.verification import Match


def overlaid(
    query: QueryFeatures,
    matches: Sequence[Match],
    rows_of: Callable[[int], Rows],
    labels: Labels,
    config: OverlayConfig,
) -> np.ndarray:
    """(n,) mask of the query's features that lie on such a mark.

    A mark is matched with no change of viewpoint: by several landmarks, or where stamps are put.
    """
    side = float(query.frame.max())
    strong = [match for match in matches if match.support >= config.least_support]
    is_shared = len({labels.of_photo[match.photo] for match in strong}) >= config.least_landmarks
    seen: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(len(query.keypoints), int))
    for match in strong:
        is_stamp = _lies_as_a_stamp(match, query.frame, rows_of(match.photo), config)
        if is_stamp or is_shared:
            copied = _copied_features(match, side, config)
            votes = seen[labels.of_photo[match.photo]]
            votes[copied] = np.maximum(votes[copied], config.least_landmarks if is_stamp else 1)
    counts = sum(seen.values(), np.zeros(len(query.keypoints), int))
    marks = query.keypoints[counts >= config.least_landmarks, :2]
    if len(marks) < config.least_features:
        return np.zeros(len(query.keypoints), bool)
    offsets = np.abs(query.keypoints[:, None, :2] - marks)
    return (offsets.max(axis=2) < config.margin * side).any(axis=1)


def _lies_as_a_stamp(
    match: Match, query_frame: np.ndarray, reference: Rows, config: OverlayConfig
) -> bool:
    """Along the top or the bottom of both photos, or in one narrow strip of both."""
    if len(match.weights) > config.most_stamped * len(reference.words):
        return False
    ours, theirs = match.query_points / query_frame, match.reference_points / reference.frame
    # A stamp's letters are as high on a wide photo as on an ordinary one of its width.
    frames = np.array([query_frame, reference.frame])
    strips = config.strip * np.maximum(frames[:, 0] / frames[:, 1] / config.ordinary_aspect, 1)
    heights = np.column_stack([ours[:, 1], theirs[:, 1]])
    is_pinned = np.abs(ours - theirs).max(axis=1) < config.pinned
    places = (
        (heights < strips).all(axis=1),
        (heights > 1 - strips).all(axis=1),
        is_pinned & (np.abs(ours[:, 1] - _median(ours[:, 1])) < config.strip / 2),
    )
    return any(match.weights[there].sum() > config.strip_share * match.support for there in places)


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
