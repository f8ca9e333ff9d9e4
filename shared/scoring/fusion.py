"""The one rule that ranks the landmarks:

    (sight + 0.13) × (1 + fit) + 0.05 ln(kernel) + 0.06 phrases + 4 similarity

Sight alone decides whether the first is named. Context multiplies it, and so chooses between
look-alikes, while it cannot lift a chance match over a clear one.
"""

from dataclasses import dataclass

import numpy as np

from viewcone.shared.index.search import crowd
from viewcone.shared.scoring.calibration import Calibration

_BLIND_SIGHT = 0.13  # lets context rank photos in which nothing was verified
_KERNEL_WEIGHT = 0.05
_KERNEL_FLOOR = 0.01  # of the best class's
_PHRASE_WEIGHT = 0.06
_PHRASE_RANGE = 4.0  # standard deviations under the best: a classifier can be far off
_LIKENESS_WEIGHT = 4.0
# Rivals share the confidence by a softmax that widens with the best sight: to be seen twice as
# well as a look-alike proves little.
_TEMPERATURE = 0.05
_TEMPERATURE_PER_SIGHT = 0.15


@dataclass(frozen=True)
class Signals:
    """What speaks for each class. All are (classes,), and all zero for a kind that is not used."""

    geometry: np.ndarray
    kernel: np.ndarray
    phrases: np.ndarray  # −inf for a class whose phrases were not read
    similarity: np.ndarray
    fit: np.ndarray  # 0 to 1: how well position and heading suit it


@dataclass(frozen=True)
class Ranking:
    classes: np.ndarray  # best first
    sights: np.ndarray  # in that order
    confidences: np.ndarray  # in that order


def rank(clues: Signals, present: np.ndarray, calibration: Calibration) -> Ranking:
    """Rank the classes of the (classes,) mask `present`, which must hold at least one."""
    sights = calibration.sight(clues.geometry, clues.similarity)
    kernel = np.log(clues.kernel / (clues.kernel.max() or 1) + _KERNEL_FLOOR)
    phrases = np.maximum(clues.phrases - clues.phrases[present].max(initial=0), -_PHRASE_RANGE)
    scores = (
        (sights + _BLIND_SIGHT) * (1 + clues.fit)
        + _KERNEL_WEIGHT * kernel
        + _PHRASE_WEIGHT * phrases
        + _LIKENESS_WEIGHT * clues.similarity
    )
    order = np.argsort(-scores, kind="stable")
    order = order[present[order]]
    chances = calibration.chance(sights[order], crowd(clues.geometry))
    return Ranking(order, sights[order], _confidences(scores[order], sights[order], chances))


def _confidences(scores: np.ndarray, sights: np.ndarray, chances: np.ndarray) -> np.ndarray:
    temperature = _TEMPERATURE + _TEMPERATURE_PER_SIGHT * sights[0]
    odds = np.minimum.accumulate(chances * np.exp((scores - scores[0]) / temperature))
    return chances[0] * odds / odds.sum()
