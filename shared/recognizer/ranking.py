"""From every view's scores to one ranking, and which of its landmarks are named."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from viewcone.shared.config import Config, ScoringConfig, ViewConfig
from viewcone.shared.index.outline import rivals_among
from viewcone.shared.recognizer.evidence import Evidence
from viewcone.shared.recognizer.metadata import LandmarkInfo
from viewcone.shared.scoring.scorer import probabilities


class ViewScore(NamedTuple):
    """That a class is in a view. Each view numbers its own classes."""

    label: int
    log_odds: float
    evidence: Evidence

    @property
    def landmark(self) -> LandmarkInfo | None:
        return self.evidence.landmark(self.label)

    @property
    def landmark_id(self) -> str | None:
        return self.landmark.id if self.landmark else None


class RankedLandmark(NamedTuple):
    score: ViewScore
    probability: float
    is_visible: bool


def rank(
    scores: Sequence[ViewScore], fits: Mapping[str | None, float], threshold: float, config: Config
) -> list[RankedLandmark]:
    """The visible first, then the likeliest. `fits` is by landmark, and `threshold` is odds."""
    best = _by_class(_by_handedness(scores, config.views), config.scoring)
    regions = [each.evidence.region(each.label) for each in best]
    rivals = rivals_among(regions, config.outlines)
    fit = np.array([fits.get(each.landmark_id, 0.0) for each in best])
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
    by_landmark, merged = defaultdict(list), []
    for score in scores:
        by_landmark[score.landmark_id].append(score)
    for own in by_landmark.values():
        best = max(score.log_odds for score in own)
        sure = [score for score in own if score.log_odds >= min(best, config.damped_from)]
        if sure[1:]:
            sure.sort(key=lambda each: -_area(each.evidence.outline(each.label)))
        merged.append(sure[0]._replace(log_odds=best))
    return merged


def _area(corners: np.ndarray | None) -> float:
    return 0 if corners is None else cv2.contourArea(corners.astype(np.float32))
