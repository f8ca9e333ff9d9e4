"""The numbers that a scorer weighs: a candidate's own evidence, its rivals', and the tags."""

import numpy as np

from viewcone.shared.context.fit import Fits
from viewcone.shared.photos.views import View
from viewcone.shared.scoring import by_embeddings, by_features, by_patches
from viewcone.shared.scoring.evidence import Signals, ViewEvidence

# A new source of signals is a module beside this, and a line here. It changes no answer until
# the scorers are fitted again.
SOURCES = [
    by_features.SOURCE,
    by_embeddings.SOURCE,
    by_patches.SOURCE,
]

# For each of these signals, a scorer also sees the best rival's value and the background's. The
# background is the third best of the other candidates, which shows how well the photo matches by
# chance. The first two may be in view as well, or be look-alikes.
COMPARED = tuple(name for source in SOURCES for name in source.compared)


def visual_signals(seen: ViewEvidence) -> Signals:
    has_patches = all(each.patch_matches for each in seen.candidates)
    has = {"local": True, "embeddings": seen.embedding, "patches": seen.embedding and has_patches}
    signals: Signals = {}
    for source in SOURCES:
        signals |= source.measure(seen) if has[source.needs] else {}
    return signals | beside_rivals(signals, seen.rivals)


def beside_rivals(own: Signals, rivals: np.ndarray) -> Signals:
    """A missing rival's or background's signal is 0."""
    others, count = ~np.eye(len(rivals), dtype=bool), min(len(rivals) - 1, 3)
    has_rival, background = np.asarray(rivals.any(axis=1)), np.full(len(rivals), count)
    signals: Signals = {
        "no rival": ~has_rival,
        "no background": background < 2,
        "small background": background < 3,
    }
    for name in own.keys() & COMPARED:
        best = np.where(rivals, own[name], -np.inf).max(axis=1)
        ranked = -np.sort(np.where(others, -own[name], np.inf), axis=1)
        signals[f"rival {name}"] = np.where(has_rival, best, 0)
        signals[f"background {name}"] = np.where(background > 1, ranked[:, count - 1], 0)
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
