"""Where "unknown" begins and what a confidence is worth, learnt from reference photos alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shared.matching.probes import Probe
from shared.matching.search import CLEAR

_LEAST_PROBES = 20
# Real strangers are more varied than a catalogue's own photos. The bar lies this many times as
# far above the strangers' median as their 95th percentile does, and never lower than the floor.
_HEADROOM = 1.7
_LEAST_BAR = 0.2
_LEAST_DEEP_BAR = 0.3
_LIKENESS_WEIGHT = 4.0
_CURVE_STIFFNESS = 2.0  # how firmly the confidence curve is drawn to the shipped one
_FITTING_STEPS = 20
_FAINTEST = 1e-3


@dataclass(frozen=True)
class Calibration:
    bar: np.ndarray  # () the sight above which a landmark is named
    likeness_bar: np.ndarray  # () the likeness that 95% of strangers stay under
    curve: np.ndarray  # (2,) a logistic's slope and offset, in ln(sight / bar)

    @property
    def clear(self) -> float:
        """A geometry score that leaves no doubt in this catalogue."""
        return max(CLEAR, float(self.bar))

    def sight(self, geometry: np.ndarray, likeness: np.ndarray) -> np.ndarray:
        """How surely a class is in the photo: geometry, plus likeness beyond any stranger's."""
        return geometry + _LIKENESS_WEIGHT * np.maximum(likeness - self.likeness_bar, 0)

    def chance(self, sight: np.ndarray) -> np.ndarray:
        """The share of best candidates with this sight that are right."""
        return _logistic(self.terms(sight) @ self.curve)

    def terms(self, sight: np.ndarray) -> np.ndarray:
        return np.column_stack([np.log((sight + _FAINTEST) / self.bar), np.ones(len(sight))])


# Round middle values of what the sets in docs/recognition.md gave.
SHIPPED = Calibration(bar=np.array(0.4), likeness_bar=np.array(0.7), curve=np.array([3.5, 1.5]))


def calibrate(probes: Sequence[Probe]) -> Calibration:
    strangers = _table([probe.as_stranger for probe in probes])
    if not len(strangers):
        return SHIPPED
    # A clear match without its landmark is a neighbour in view or a wrong label, unless the
    # catalogue's buildings are all so alike that it is the rule.
    clear = max(CLEAR, 3 * np.median(strangers[:, 0]))
    strangers = strangers[strangers[:, 0] < clear]
    middle, high = np.quantile(strangers[:, 0], [0.5, 0.95])
    likeness_bar = np.quantile(strangers[:, 1], 0.95)
    floor = _LEAST_DEEP_BAR if likeness_bar else _LEAST_BAR
    bar = max(floor, middle + _HEADROOM * (high - middle))
    if len(strangers) < _LEAST_PROBES:
        # So few can show that more caution is needed, but not that less will do.
        bars = np.maximum(bar, SHIPPED.bar), np.maximum(likeness_bar, SHIPPED.likeness_bar)
        return Calibration(bars[0], bars[1], SHIPPED.curve)
    calibration = Calibration(np.array(bar), np.array(likeness_bar), SHIPPED.curve)

    known = _table([probe.as_known for probe in probes])
    known = known[(known[:, 2] > 0) | (known[:, 0] < clear)]
    if len(known) < _LEAST_PROBES:
        return calibration
    return replace(calibration, curve=_fitted_curve(calibration, np.vstack([known, strangers])))


def _table(outcomes: Sequence[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.empty(0), *outcomes]).reshape(-1, 3)


def _fitted_curve(calibration: Calibration, outcomes: np.ndarray) -> np.ndarray:
    """Logistic regression with the shipped curve as its prior, by damped Newton steps."""
    geometry, likeness, right = outcomes.T
    terms, curve = calibration.terms(calibration.sight(geometry, likeness)), SHIPPED.curve
    for _ in range(_FITTING_STEPS):
        chances = _logistic(terms @ curve)
        gradient = terms.T @ (chances - right) + _CURVE_STIFFNESS * (curve - SHIPPED.curve)
        hessian = (terms.T * chances * (1 - chances)) @ terms + _CURVE_STIFFNESS * np.eye(2)
        curve = curve - np.clip(np.linalg.solve(hessian, gradient), -0.5, 0.5)
    return np.array([max(curve[0], 1), curve[1]])


def _logistic(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits))
