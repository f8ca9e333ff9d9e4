"""From every view's scores to one ranking, and which of its landmarks are named."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from viewcone.shared.config import Config, ScoringConfig, ViewConfig
from viewcone.shared.index.outline import rivals_among
from viewcone.shared.recognizer.evidence import Evidence
from viewcone.shared.scoring.scorer import probabilities


class ViewScore(NamedTuple):
    """That a class is in a view."""

    label: int
    log_odds: float
    evidence: Evidence


class RankedLandmark(NamedTuple):
    score: ViewScore
    probability: float
    is_visible: bool


def rank(
    scores: Sequence[ViewScore], fit: np.ndarray, threshold: float, config: Config
) -> list[RankedLandmark]:
    """The visible first, then the likeliest. `fit` is (classes,), and `threshold` is odds."""
    best = _by_class(_by_handedness(scores, config.views), config.scoring)
    regions = [each.evidence.region(each.label) for each in best]
    rivals, fit = rivals_among(regions, config.outlines), fit[[each.label for each in best]]
    # Context lifts a landmark a little against "no landmark", and much more against a look-alike.
    lifted = [each.log_odds for each in best] + fit * np.log(config.context.odds)
    chances = probabilities(lifted, rivals * config.context.rival_odds ** (fit - fit[:, None]))
    is_beaten = (rivals & (chances > chances[:, None])).any(axis=1)
    is_visible = np.zeros(len(best), bool)
    order = np.argsort(-chances, kind="stable").tolist()
    for each in order:
        is_likely = chances[each] >= threshold / (1 + threshold)
        is_visible[each] = is_likely and not (is_beaten[each] or (rivals[each] & is_visible).any())

    def prominence(each: int) -> float:
        """Of two landmarks in plain view, a much larger one is what the photo is of."""
        area = (
            _area(regions[each]) if is_visible[each] and chances[each] > config.outlines.sure else 0
        )
        return area * (config.outlines.prominence if each == order[0] else 1)

    ranked = sorted(order, key=lambda each: (-prominence(each), not is_visible[each]))
    return [
        RankedLandmark(best[each], float(chances[each]), bool(is_visible[each])) for each in ranked
    ]


def _by_handedness(scores: Sequence[ViewScore], config: ViewConfig) -> list[ViewScore]:
    """A photo is mirrored or it is not, so of two clear matches the weaker is in doubt."""
    supports = dict.fromkeys([False, True], config.clear_support)
    for evidence in {score.evidence for score in scores}:
        way = evidence.view.is_mirrored
        supports[way] = max([supports[way], *(it.support for it in evidence.found.matches[:1])])
    doubts = {way: np.log(it / max(supports.values())) for way, it in supports.items()}
    return [
        it._replace(log_odds=it.log_odds + config.handedness * doubts[it.evidence.view.is_mirrored])
        for it in scores
    ]


def _by_class(scores: Sequence[ViewScore], config: ScoringConfig) -> list[ViewScore]:
    """Each class's best odds, with the view that shows most of it among those that are sure."""
    merged = []
    for label in dict.fromkeys(score.label for score in scores):
        own = [score for score in scores if score.label == label]
        best = max(score.log_odds for score in own)
        sure = [score.evidence for score in own if score.log_odds >= min(best, config.damped_from)]
        evidence = max(sure, key=lambda each: _area(each.outline(label))) if sure[1:] else sure[0]
        merged.append(ViewScore(label, best, evidence))
    return merged


def _area(corners: np.ndarray | None) -> float:
    return 0 if corners is None else cv2.contourArea(corners.astype(np.float32))
