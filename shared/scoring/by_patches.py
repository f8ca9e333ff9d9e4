"""Signals of how well the network's patches match, and whether the local features agree."""

from collections.abc import Sequence

import cv2
import numpy as np

from viewcone.shared.config import Config
from viewcone.shared.index.patches import PatchMatch
from viewcone.shared.index.regions import at, covered
from viewcone.shared.index.verification import Match
from viewcone.shared.scoring import movers
from viewcone.shared.scoring.evidence import (
    Evidence,
    Signals,
    SignalSource,
    ViewEvidence,
    columns,
    signs,
)


def _measure(seen: ViewEvidence) -> Signals:
    assert seen.embedding
    moving = movers.moving(seen.embedding, seen.config.fitted.movers)
    signals = columns(_by_patches(each, moving, seen.config) for each in seen.candidates)
    return signals | {"own patches": _margins(seen.candidates, seen.rivals)}


SOURCE = SignalSource(
    "patches",
    _measure,
    signs(
        rising="patches, guided, patch order, own patches, same map, within, around, rest",
        falling="moving, astray",
        either="patch likeness, best patches",
    ),
    compared=("patches",),
)


def _by_patches(evidence: Evidence, moving: np.ndarray, config: Config) -> dict[str, float]:
    best, local = evidence.patch_matches[0], evidence.matches[0]
    by_photo, guided, shares = {match.photo: match for match in evidence.matches}, [], []
    for patches in (each.match for each in evidence.patch_matches):
        # Whether the two kinds of evidence tell of the same map.
        features = by_photo[patches.photo]
        follow = np.exp(-patches.misses(features) / config.patches.tolerance) * features.weights
        guided.append(follow.sum())
        shares.append(follow @ features.inliers / (features.support + 0.5))
    twin = next((it for it in evidence.patch_matches if it.match.photo == local.photo), best)
    support, weights, inliers = best.match.support, best.match.weights, best.match.inliers
    on_movers = (local.weights * local.inliers) @ moving[at(moving, local.ours)]
    return {
        "patches": np.log1p(support),
        "patch likeness": support / (inliers.sum() + 2),
        "patch order": support / weights.sum(),
        "best patches": weights[inliers][:8].sum() / 8,
        "guided": np.log1p(max(guided)),
        "same map": max(shares),
        "moving": on_movers / (local.support + 1),
    } | _surroundings(local, twin, config)


def _surroundings(local: Match, patches: PatchMatch, config: Config) -> dict[str, float]:
    """Whether the rest agrees: how alike the patches are that the features' map lays together."""
    theirs, (landing, laid) = patches.centres[1], patches.along(local, config.patches.tolerance)
    cover = covered(local, config.regions)[1]
    wider = cv2.dilate(cover.view(np.uint8), np.ones((3, 3), np.uint8), iterations=2).view(bool)
    in_view, inside = ((landing > 0) & (landing < 1)).all(axis=1), cover[at(cover, theirs)]
    rest = in_view & ~inside
    around = rest & wider[at(wider, theirs)]

    def mean(values: np.ndarray, where: np.ndarray, otherwise: float) -> float:
        return (values[where].sum() + 3 * otherwise) / (where.sum() + 3)

    within = mean(laid, inside & in_view, float(laid.mean()))
    return {
        "within": within,
        "around": mean(laid, around, within),
        "rest": mean(laid, rest, within),
        "astray": mean(patches.best[1] - laid, around, 0),
    }


def _margins(candidates: Sequence[Evidence], rivals: np.ndarray) -> np.ndarray:
    """By how much the query's patches are more like each candidate's than like any rival's."""
    nearest = ([it.best[0] for it in each.patch_matches] for each in candidates)
    best = np.array([np.max(each, axis=0) for each in nearest])
    theirs = [best[own].max(axis=0) if own.any() else None for own in rivals]
    leads = [
        it - (it.mean() if rest is None else rest) for it, rest in zip(best, theirs, strict=True)
    ]
    return np.log(np.maximum(leads, 0).mean(axis=1) + 0.01)
