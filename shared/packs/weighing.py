"""A pack's second half: from what was seen and the tags to each landmark's probability."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from viewcone.shared.config import DEFAULT, Scorer
from viewcone.shared.context.fit import Fits, suited
from viewcone.shared.context.place import Place
from viewcone.shared.packs.describing import Seen
from viewcone.shared.packs.limits import POSITION_DECIMALS
from viewcone.shared.packs.matching import REFERENCES, match
from viewcone.shared.packs.references import PackedClass
from viewcone.shared.packs.tracing import FLOAT, Graph
from viewcone.shared.photos.tags import USUAL_GPS_ERROR_M
from viewcone.shared.scoring.evidence import Signals
from viewcone.shared.scoring.movers import chances_of_moving
from viewcone.shared.scoring.scorer import log_odds
from viewcone.shared.scoring.signals import beside_rivals, tag_signals

# Written by `python -m benchmarks.accuracy WORK --ship`.
FITTED = Path(__file__).with_name("fitted.json")

CANDIDATES, COMPARED = 5, 3  # so many classes are weighed, each by so many of its references
NEARBY_LEAD = 0.15  # in cosine: what being near is worth towards becoming a candidate
_EARTH_M = 6_371_000
_NOWHERE = Place(latitude=0, longitude=0)


class Weighed(NamedTuple):
    classes: Any  # (candidates,) their numbers
    signals: Signals


def scores_of(
    graph: Graph, seen: Seen, context: Any, classes: Sequence[PackedClass], scorer: Scorer
) -> Any:
    """(landmarks,) probabilities. One that is no candidate has 0."""
    fits = _fits(context, classes)
    chosen, signals = weigh(graph, seen, classes, NEARBY_LEAD * np.nan_to_num(fits.nearness))
    of_chosen = Fits(fits.nearness[chosen], fits.facing[chosen], fits.remoteness[chosen])
    signals |= tag_signals(of_chosen, _rivals(classes))
    odds = np.exp(np.clip(log_odds(signals, {"pack": scorer}), -60, 60))
    chances = odds / (1 + odds.sum(axis=0))
    every = graph.node("ScatterElements", np.zeros(len(classes)), chosen, chances)
    return every[: sum(bool(each.landmark) for each in classes)]


def weigh(graph: Graph, seen: Seen, classes: Sequence[PackedClass], leads: Any = 0) -> Weighed:
    """The classes whose references are nearest, and the signals that the pixels give for each."""
    references = [reference for each in classes for reference in each.references]
    counts = np.array([len(each.references) for each in classes])
    slots = np.arange(max(counts.max(), COMPARED))
    table = (counts.cumsum() - counts)[:, None] + slots % counts[:, None]  # a row for each class
    vectors = np.array([each.vector for each in references])
    stored = graph.constant(vectors.astype(np.float16), REFERENCES + "vectors").astype(FLOAT)
    cosines = (stored @ seen.vector)[graph.constant(table)]
    in_rows: Any = np.where(slots < counts[:, None], cosines, -2)
    cosines, nearest = in_rows.largest(COMPARED)
    shares = _mixture(vectors, counts) @ seen.vector
    _, chosen = (cosines[:, 0] + shares / 4 + leads).largest(count := len(_rivals(classes)))
    photos = np.take_along_axis(graph.constant(table), nearest, axis=1)[chosen].reshape(-1)
    cosines, found = cosines[chosen], match(graph, seen, references, photos)

    is_compared, held = cosines > -2, found.weights * found.inliers
    supports = held.sum(axis=1).reshape(count, COMPARED) * is_compared
    strongest, _ = supports.largest(COMPARED)
    # Nearly all from the best reference, though with no jump where two are level.
    say = (supports / (strongest[:, :1] + 1e-6)) ** 8 + 1e-9

    def of_best(values: Any) -> Any:
        return (values.reshape(count, COMPARED) * say).sum(axis=1) / say.sum(axis=1)

    moving = chances_of_moving(seen.bits, DEFAULT.fitted.movers)[found.patches]
    best = found.best.reshape(count, COMPARED, -1).max(axis=1)
    others = (best[None] * _rivals(classes)[:, :, None]).max(axis=1)
    others = others if count > 1 else best.mean(axis=1)[:, None]
    signals = {
        "cosine": cosines[:, 0],
        "mean cosine": (cosines * is_compared).sum(axis=1) / is_compared.sum(axis=1),
        "share": shares[chosen],
        "patches": np.log1p(strongest[:, 0]),
        "second patches": np.log1p(strongest[:, 1]),
        "patch likeness": of_best(held.sum(axis=1) / (found.inliers.sum(axis=1) + 2)),
        "patch order": of_best(held.sum(axis=1) / (found.weights.sum(axis=1) + 1e-6)),
        "best patches": of_best(held.largest(8)[0].mean(axis=1)),
        "own patches": np.log(np.maximum(best - others, 0).mean(axis=1) + 0.01),
        "all patches": best.mean(axis=1),
        "along": of_best(found.along),
        "overlap": of_best(found.overlap),
        "most cover": of_best(np.maximum(*found.covers)),
        "least cover": of_best(np.minimum(*found.covers)),
        "moving": of_best((held * moving).sum(axis=1) / (held.sum(axis=1) + 1)),
        "photos": graph.floats(np.log(counts))[chosen],
        "classes": np.full(count, np.log(len(classes))),
    }
    return Weighed(chosen, signals | beside_rivals(signals, _rivals(classes)))


def _rivals(classes: Sequence[PackedClass]) -> np.ndarray:
    return ~np.eye(min(len(classes), CANDIDATES), dtype=bool)


def _mixture(vectors: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(classes, d) from a vector to each class's share in the mixture that is most like it."""
    sums = np.add.reduceat(vectors, counts.cumsum() - counts)
    gram = vectors.T @ vectors + DEFAULT.retrieval.ridge * np.eye(vectors.shape[1])
    return np.linalg.solve(gram, sums.T).T


def _fits(context: Any, classes: Sequence[PackedClass]) -> Fits:
    """On a flat map around the camera. No step is given a NaN, as runtimes differ over those."""
    places = [each.place or _NOWHERE for each in classes]
    rows = [
        (*np.round(it.position, POSITION_DECIMALS), it.reach_m, it.uncertainty_m) for it in places
    ]
    latitudes, longitudes, reaches, uncertainties = np.array(rows).T
    is_given, given = ~np.isnan(context), np.nan_to_num(context)
    turns = longitudes - given[1]
    east = np.radians(turns - 360 * np.rint(turns / 360)) * np.cos(np.radians(given[0]))
    north, heading = np.radians(latitudes - given[0]), np.radians(given[3])
    apart = np.hypot(east, north) + 1e-12
    ahead = np.clip((east * np.sin(heading) + north * np.cos(heading)) / apart, -1, 1)
    error_m, misses = np.maximum(given[2], USUAL_GPS_ERROR_M), np.degrees(np.arccos(ahead))
    fits = suited(_EARTH_M * apart, misses, reaches, uncertainties, error_m, DEFAULT.context)
    is_known = is_given[0] * is_given[1] * np.array([bool(each.place) for each in classes])
    nearness = np.where(is_known, fits.nearness, np.nan)
    if not classes[-1].landmark:  # the negatives may be from anywhere
        nearest = np.nan_to_num(nearness).max(axis=0)[None]
        nearness = np.concatenate([nearness[:-1], np.where(nearest > 0, nearest, np.nan)])
    facing = np.where(is_known * is_given[3], fits.facing, np.nan)
    return Fits(nearness, facing, np.where(is_known, fits.remoteness, np.nan))
