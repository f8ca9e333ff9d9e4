"""The numbers that a scorer weighs: a candidate's own evidence, its rivals', and the tags."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from viewcone.shared.config import Config
from viewcone.shared.context.fit import Fits
from viewcone.shared.features.embedding import Embedding
from viewcone.shared.index.patches import PatchMatch
from viewcone.shared.index.regions import at, covered
from viewcone.shared.index.verification import Match
from viewcone.shared.photos.views import View
from viewcone.shared.scoring import movers

Signals = dict[str, np.ndarray]  # each is (candidates,)

# Of these, a scorer also sees the best rival's, and the crowd's: the third best of all the others,
# which shows how well the photo matches by chance. The first two may be in it too, or be doubles.
COMPARED = (
    "support",
    "second support",
    "kernel",
    "phrases",
    "cosine",
    "mean cosine",
    "share",
    "patches",
)


@dataclass(frozen=True)
class Evidence:
    """What one view has in common with the photos of one class."""

    label: int
    kernel: np.ndarray  # (photos,)
    matches: list[Match]  # of local features, best first
    phrases: float | None
    share: float  # of its photos in the mixture that explains the view's embedding
    cosines: np.ndarray  # of its nearest photos, best first, if there is a network
    patch_matches: list[PatchMatch]  # best first


def visual_signals(
    candidates: Sequence[Evidence], rivals: np.ndarray, embedding: Embedding | None, config: Config
) -> Signals:
    """`rivals` is a (candidates, candidates) mask."""
    signals = _columns(_by_features(each, config) for each in candidates)
    if embedding:
        signals |= _columns(map(_by_embeddings, candidates))
    if embedding and all(each.patch_matches for each in candidates):
        moving = movers.moving(embedding, config.fitted.movers)
        signals |= _columns(_by_patches(each, moving, config) for each in candidates)
        signals["own patches"] = _margins(candidates, rivals)
    return signals | beside_rivals(signals, rivals)


def beside_rivals(own: Signals, rivals: np.ndarray) -> Signals:
    """A missing rival's or crowd's signal is 0."""
    others, count = ~np.eye(len(rivals), dtype=bool), min(len(rivals) - 1, 3)
    has_rival, crowd = np.asarray(rivals.any(axis=1)), np.full(len(rivals), count)
    signals: Signals = {"no rival": ~has_rival, "no crowd": crowd < 2, "small crowd": crowd < 3}
    for name in own.keys() & COMPARED:
        best = np.where(rivals, own[name], -np.inf).max(axis=1)
        ranked = -np.sort(np.where(others, -own[name], np.inf), axis=1)
        signals[f"rival {name}"] = np.where(has_rival, best, 0)
        signals[f"crowd {name}"] = np.where(crowd > 1, ranked[:, count - 1], 0)
    return signals


def view_signals(view: View, classes: int, words: int) -> dict[str, float]:
    """Chance has more room with other views, more classes, or fewer words."""
    return {
        "mirrored": view.is_mirrored,
        "turned": view.turns > 0,
        "reframed": view.project is not None,
        "masked": view.is_masked,
        "classes": np.log(classes),
        "words": np.log(words),
    }


def tag_signals(fits: Fits, rivals: np.ndarray) -> Signals:
    """All are 0 without tags, and for a landmark that has no place."""
    near, faced = np.nan_to_num(fits.nearness), np.nan_to_num(fits.nearness * (fits.facing - 0.5))
    is_placed = ~np.isnan(fits.nearness)
    return {
        "near": near,
        "faced": faced,
        "nearer rival": is_placed * (rivals * (near - near[:, None])).max(axis=1),
        "better faced rival": is_placed * (rivals * (faced - faced[:, None])).max(axis=1),
        "remote": np.nan_to_num(fits.remoteness),
    }


def _columns(rows: Iterable[dict[str, float]]) -> Signals:
    listed = list(rows)
    return {name: np.array([row[name] for row in listed]) for name in listed[0]}


def _by_features(evidence: Evidence, config: Config) -> dict[str, float]:
    best, photos = evidence.matches[0], len(evidence.kernel)
    supports = np.log1p([*(each.support for each in evidence.matches), 0, 0, 0])
    shares = best.weights * best.inliers / (best.support or 1)
    points = np.stack([best.ours, best.theirs])
    middles = shares @ points
    spreads = np.sqrt(shares @ (points - middles[:, None]) ** 2)
    cover = covered(best, config.regions).mean(axis=(1, 2))
    return {
        "photos": np.log(min(photos, config.candidates.verified)),
        "support": supports[0],
        "second support": supports[1],
        "further support": supports[2:4].mean(),
        "kernel": np.log(evidence.kernel.max() + 0.02),
        "phrases": np.arcsinh(evidence.phrases or 0),
        "no phrases": evidence.phrases is None,
        "likeness": best.support / (best.inliers.sum() + 2),
        "pairs": np.log1p(best.weights.sum()),
        "most cover": cover.max(),
        "least cover": cover.min(),
        # A stamp is a low strip, near an edge, at one place in both photos, and an exact copy.
        "height": spreads[:, 1].max(),
        "width": spreads[:, 0].max(),
        "inward": 0.5 - np.abs(middles[:, 1] - 0.5).min(),
        "shift": np.log(np.abs(middles[0] - middles[1]).max() + 0.01),
        "miss": np.log(shares @ _misses(best, best) + 0.001),
    }


def _by_embeddings(evidence: Evidence) -> dict[str, float]:
    cosines = evidence.cosines
    return {"cosine": cosines[0], "mean cosine": cosines.mean(), "share": evidence.share}


def _by_patches(evidence: Evidence, moving: np.ndarray, config: Config) -> dict[str, float]:
    best, local = evidence.patch_matches[0], evidence.matches[0]
    by_photo, guided, shares = {match.photo: match for match in evidence.matches}, [], []
    for patches in (each.match for each in evidence.patch_matches):
        # Whether the two kinds of evidence tell of the same map.
        features = by_photo[patches.photo]
        follow = np.exp(-_misses(features, patches) / config.patches.tolerance) * features.weights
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


def _misses(pairs: Match, guide: Match) -> np.ndarray:
    return np.hypot(*(guide.mapped(pairs.theirs) - pairs.ours).T)
