"""A look: one view's candidates, with their evidence turned into signals."""

from dataclasses import dataclass

import numpy as np

from viewcone.shared.index.regions import outline, rivals_among
from viewcone.shared.index.verification import Match
from viewcone.shared.recognizer.describe import ViewFeatures
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.retrieve import Retrieved
from viewcone.shared.scoring.evidence import Evidence, Signals, ViewEvidence
from viewcone.shared.scoring.signals import view_signals, visual_signals

# What a view is of lies in its middle, where the next tile of a panorama does not reach far.
_MIDDLE = 0.5 + 0.35 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


@dataclass(frozen=True)
class Look:
    seen: ViewFeatures
    found: Retrieved
    candidates: list[Evidence]
    # The part of the photo that each claims, where that can be told.
    regions: list[np.ndarray | None]
    rivals: np.ndarray  # (candidates, candidates) mask
    signals: Signals

    @property
    def best_match(self) -> Match:
        return max((each.matches[0] for each in self.candidates), key=lambda it: it.support)


def weigh(
    seen: ViewFeatures, found: Retrieved, candidates: list[Evidence], gallery: Gallery
) -> Look:
    config, view = gallery.config, seen.view

    def region(evidence: Evidence) -> np.ndarray | None:
        is_clear = evidence.matches[0].support >= config.regions.clear_support
        corners = outline(evidence.matches, config.regions) if is_clear else None
        corners = _MIDDLE if corners is None and view.project else corners
        return None if corners is None else view.locate(corners)

    regions = list(map(region, candidates))
    rivals = rivals_among(regions, config.regions)
    sizes = len(np.unique(found.classes)), len(gallery.parts.vocabulary.words)
    signals = {
        name: np.full(len(candidates), it) for name, it in view_signals(view, *sizes).items()
    }
    signals |= visual_signals(ViewEvidence(candidates, rivals, seen.embedding, config))
    return Look(seen, found, candidates, regions, rivals, signals)
