"""Verifying several references by their patches at once, in steps that a graph can take.

Arrays have a row for each reference. Positions are in patches.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from onnx import TensorProto

from viewcone.shared.features.embedding import Embedding
from viewcone.shared.packs.describing import Seen
from viewcone.shared.packs.tracing import FLOAT, INDEX, Graph

REFERENCES = "references/"  # starts the names of the constants that hold the photos
PAIRS, HYPOTHESES = 96, 24  # of the strongest pairs, each of which is tried at every scale
SCALES = np.geomspace(0.4, 2.5, 7)
TOLERANCE, DRIFT = 1.5, 0.2  # how far a pair may miss, and how much more for each patch's distance
STIFFNESS = 4.0  # what holds a map of few pairs to its hypothesis

Points = tuple[Any, Any]  # x and y


class Matches(NamedTuple):
    best: Any  # (references, patches) each query patch's highest likeness
    patches: Any  # (references, PAIRS) which query patch each pair has
    weights: Any  # of each pair
    inliers: Any  # how well each follows the map, from 0 to 1
    covers: tuple[Any, Any]  # how far the inliers spread over the query, and over the reference
    along: Any  # the mean likeness of the patches that the map lays together
    overlap: Any  # the share of the query that it lays in the reference


def match(graph: Graph, seen: Seen, references: Sequence[Embedding], chosen: Any) -> Matches:
    grids = graph.floats([each.patches.shape[:2] for each in references])[chosen]
    rows, columns = grids[:, :1], grids[:, 1:]
    likeness = _likeness(graph, seen, references, chosen, rows * columns)
    best, partners = likeness.max(axis=1), likeness.argmax(axis=1)
    is_mutual = best >= np.take_along_axis(likeness.max(axis=2), partners, axis=1)
    weights, patches = (is_mutual * np.maximum(best, 0.01) ** 2).largest(PAIRS)
    ours = _points(patches.astype(FLOAT), seen.columns)
    theirs = _points(np.take_along_axis(partners, patches, axis=1).astype(FLOAT), columns)

    inliers, scale = _best_hypothesis(graph, ours, theirs, weights)
    for _ in range(2):
        mapped = _affine(ours, theirs, weights * inliers, scale)
        x, y = mapped(ours)
        misses = (_squared(x - theirs[0]) + _squared(y - theirs[1])) / (TOLERANCE**2 * scale)
        inliers = 1 / (1 + _squared(misses))

    x, y = mapped(_points(graph.node("Range", 0, seen.rows * seen.columns, 1)[None], seen.columns))
    is_inside = (x > -0.5) * (x < columns - 0.5) * (y > -0.5) * (y < rows - 0.5)
    corners = (
        np.minimum(np.maximum(np.floor(y) + down, 0), rows - 1) * columns
        + np.minimum(np.maximum(np.floor(x) + right, 0), columns - 1)
        for down in (0, 1)
        for right in (0, 1)
    )
    cells = np.concatenate([it[:, None] for it in corners], axis=1).astype(INDEX)
    laid = np.take_along_axis(likeness, cells, axis=1).max(axis=1)
    return Matches(
        best,
        patches,
        weights,
        inliers,
        covers=(
            _spread(ours, weights * inliers) / (seen.rows * seen.columns),
            _spread(theirs, weights * inliers) / (rows * columns)[:, 0],
        ),
        along=(laid * is_inside).sum(axis=1) / (is_inside.sum(axis=1) + 8),
        overlap=is_inside.mean(axis=1),
    )


def _likeness(
    graph: Graph, seen: Seen, references: Sequence[Embedding], chosen: Any, sizes: Any
) -> Any:
    """(references, their patches, ours): 1 for the same signature, and 0 for unrelated ones."""
    signatures = [
        it.patches.view(np.uint8).reshape(it.patches[..., 0].size, -1) for it in references
    ]
    most, width = max(map(len, signatures)), 8 * signatures[0].shape[1]
    padded = np.array([np.pad(it, ((0, most - len(it)), (0, 0))) for it in signatures])
    octets = graph.constant(padded, REFERENCES + "patches")[chosen].astype(TensorProto.INT32)
    bits = graph.constant(np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1))[octets]
    signs = (2 * seen.bits - 1).transpose(1, 0)
    sums = graph.node(
        "MatMulInteger", bits.reshape(-1, most, width), signs.astype(TensorProto.INT8)
    )
    is_patch = (np.arange(most) < sizes)[:, :, None]
    return (sums.astype(FLOAT) - signs.sum(axis=0) / 2) * (is_patch * (2 / width))


def _points(indices: Any, columns: Any) -> Points:
    y = np.floor((indices + 0.5) / columns)
    return indices - y * columns, y


def _best_hypothesis(graph: Graph, ours: Points, theirs: Points, weights: Any) -> tuple[Any, Any]:
    """Each is a strong pair and a scale. Gives the best one's inliers and scale."""

    def from_anchors(values: Any) -> Any:  # (references, 1, HYPOTHESES, PAIRS)
        return (values[:, None] - values[:, :HYPOTHESES, None])[:, None]

    (x, y), (u, v), scales = (
        map(from_anchors, ours),
        map(from_anchors, theirs),
        SCALES[:, None, None],
    )
    misses = _squared(u - scales * x) + _squared(v - scales * y)
    agrees = misses < scales * _squared(TOLERANCE + DRIFT * np.hypot(x, y))
    agrees = agrees.reshape(0, -1, PAIRS)
    winner = (agrees @ weights[:, :, None]).argmax(axis=1)
    inliers = graph.node("GatherND", agrees, winner, batch_dims=1)
    return inliers, graph.floats(SCALES.repeat(HYPOTHESES))[winner]


def _affine(ours: Points, theirs: Points, weights: Any, scale: Any) -> Any:
    """The map from ours to theirs, by weighted least squares."""

    def total(values: Any) -> Any:
        return (weights * values).sum(axis=1, keepdims=True)

    middles = [total(values) / (total(1) + 1e-9) for values in (*ours, *theirs)]
    x, y, u, v = (values - it for values, it in zip((*ours, *theirs), middles, strict=True))
    xx, xy, yy = total(x * x) + STIFFNESS, total(x * y), total(y * y) + STIFFNESS
    determinant, held = xx * yy - xy * xy, STIFFNESS * scale
    pulls = (total(x * u) + held, total(y * u)), (total(x * v), total(y * v) + held)
    slopes = [((yy * a - xy * b) / determinant, (xx * b - xy * a) / determinant) for a, b in pulls]

    def mapped(points: Points) -> list[Any]:
        x, y = points[0] - middles[0], points[1] - middles[1]
        return [a * x + b * y + it for (a, b), it in zip(slopes, middles[2:], strict=True)]

    return mapped


def _spread(points: Points, weights: Any) -> Any:
    """The area of an even patch of points that spreads as far."""
    shares = weights / (weights.sum(axis=1, keepdims=True) + 1e-9)
    x, y = (it - (shares * it).sum(axis=1, keepdims=True) for it in points)
    return 12 * np.sqrt((shares * x * x).sum(axis=1) * (shares * y * y).sum(axis=1))


def _squared(values: Any) -> Any:
    return values * values
