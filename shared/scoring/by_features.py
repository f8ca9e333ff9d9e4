"""Signals of how well the local features match."""

import numpy as np

from viewcone.shared.config import Config
from viewcone.shared.index.regions import covered
from viewcone.shared.scoring.evidence import (
    Evidence,
    Signals,
    SignalSource,
    ViewEvidence,
    columns,
    signs,
)


def _measure(seen: ViewEvidence) -> Signals:
    return columns(_by_features(each, seen.config) for each in seen.candidates)


SOURCE = SignalSource(
    "local",
    _measure,
    signs(
        rising="support, second support, further support, kernel, phrases, most cover, "
        "least cover, height, width, inward, shift, miss",
        falling="photos",
        either="no phrases, likeness, pairs",
    ),
    compared=("support", "second support", "kernel", "phrases"),
)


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
        "miss": np.log(shares @ best.misses(best) + 0.001),
    }
