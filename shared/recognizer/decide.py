"""From every look's signals and the tags to one ranking, and which of its landmarks are named."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from viewcone.shared.config import Config
from viewcone.shared.context.fit import Fits, fits_of
from viewcone.shared.index.regions import area, rivals_among
from viewcone.shared.photos.tags import Tags
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.describe import ViewFeatures
from viewcone.shared.recognizer.metadata import LandmarkInfo
from viewcone.shared.recognizer.weigh import Look
from viewcone.shared.scoring.evidence import Evidence
from viewcone.shared.scoring.scorer import landmark_odds, probabilities
from viewcone.shared.scoring.signals import tag_signals


class Decision(NamedTuple):
    """The decision on one class, with the view that shows it best."""

    landmark: LandmarkInfo | None  # None: the negatives
    seen: ViewFeatures
    evidence: Evidence
    region: np.ndarray | None
    probability: float = 0
    is_visible: bool = False


def decide(
    looks: Sequence[Look], tags: Tags, current: CurrentLandmarks, config: Config, threshold: float
) -> list[Decision]:
    """The likeliest first, or the largest of those that are surely in view. `threshold` is odds."""
    by_class: dict[int, list[tuple[float, Decision]]] = defaultdict(list)
    for look in looks:
        landmarks = [current.landmark(each.label) for each in look.candidates]
        signals = look.signals | tag_signals(_fits(landmarks, tags, config), look.rivals)
        scores = landmark_odds(signals, look.rivals, config)
        for score, landmark, evidence, region in zip(
            scores, landmarks, look.candidates, look.regions, strict=True
        ):
            by_class[evidence.label].append(
                (score, Decision(landmark, look.seen, evidence, region))
            )

    # A class's odds in the several views add up.
    totals = [sum(score for score, _ in own) for own in by_class.values()]
    best = [max(own, key=lambda each: each[0])[1] for own in by_class.values()]
    rivals = rivals_among([each.region for each in best], config.regions)
    chances = probabilities(np.array(totals), rivals)
    is_beaten = (rivals & (chances > chances[:, None])).any(axis=1)
    is_visible = ~is_beaten & (chances >= _chance(threshold))
    decisions = [
        each._replace(probability=float(chance), is_visible=bool(visible))
        for each, chance, visible in zip(best, chances, is_visible, strict=True)
    ]
    sure = _chance(config.decision.certain_odds)
    return sorted(
        decisions,
        key=lambda it: (
            not it.is_visible,
            -area(it.region) * (it.probability >= sure),
            -it.probability,
        ),
    )


def _chance(odds: float) -> float:
    return 1 - 1 / (1 + odds)


def _fits(landmarks: list[LandmarkInfo | None], tags: Tags, config: Config) -> Fits:
    """The negatives may be from anywhere, so they stand where the nearest candidate does."""
    places = [each.place if each else None for each in landmarks]
    fits = fits_of(places, tags, config.context)
    if None in landmarks:
        fits.nearness[landmarks.index(None)] = np.fmax.reduce(fits.nearness)
    return fits
