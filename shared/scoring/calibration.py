"""Where "unknown" begins and what a confidence is worth, learnt from reference photos alone.

Among look-alikes, such as the houses of one estate, a stranger matches many landmarks well. One bar
for all would name every such stranger, or else miss the catalogue's other landmarks. So there is a
second bar, for photos with a *crowd* of rivals.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from viewcone.shared.index.search import CLEAR_GEOMETRY
from viewcone.shared.scoring.probes import CROWD, GEOMETRY, LIKENESS, RIGHT, Probe

_LEAST_PROBES = 20
# Real strangers are more varied than a catalogue's own photos. The bar lies this many times as
# far above the strangers' median as their 95th percentile does, and never lower than the floor.
_HEADROOM = 1.7
_LEAST_BAR = 0.25
_LEAST_DEEP_BAR = 0.3
# A few buildings' photos agree with each other more than the next building will. The bar lies at
# least this many medians above the median, over the root of the number of landmarks.
_VARIETY = 2.0
_CROWDED = 0.5  # no query of the real sets has such a crowd, even among 1,000 landmarks
_LEAST_OF_A_KIND = 5  # probes with a crowd, and without, before each kind gets its own bar
_BAR_PER_CROWD = 3.0  # between the two bars. A stranger's best is under twice its crowd.
_CAUTIOUS_BAR = 0.6  # about the most that a real set needs: for a kind with few probes
# A twin matches nearly as well as a photo's own landmark, and stands out from the crowd.
_TWIN_SHARE, _TWIN_PER_CROWD = 0.75, 2.0
_LIKENESS_WEIGHT = 4.0
_CURVE_STIFFNESS = 2.0  # how firmly the confidence curve is drawn to the shipped one
_FITTING_STEPS = 20
_FAINTEST = 1e-3


@dataclass(frozen=True)
class Calibration:
    bars: np.ndarray  # (2,) the sight above which a landmark is named: with no crowd, and with one
    likeness_bar: np.ndarray  # () the similarity that 95% of strangers stay under
    curve: np.ndarray  # (2,) a logistic's slope and offset, in ln(sight / bar)

    def bar(self, crowd: np.ndarray | float) -> np.ndarray:
        return np.clip(_BAR_PER_CROWD * crowd, *self.bars)

    def clear(self, crowd: np.ndarray | float = np.inf) -> np.ndarray:
        """A geometry score that leaves no doubt: by default, whatever the crowd."""
        return np.maximum(CLEAR_GEOMETRY, self.bar(crowd))

    def sight(self, geometry: np.ndarray, similarity: np.ndarray) -> np.ndarray:
        """How surely a class is in the photo: geometry, plus similarity beyond any stranger's."""
        return geometry + _LIKENESS_WEIGHT * np.maximum(similarity - self.likeness_bar, 0)

    def chance(self, sight: np.ndarray, crowd: float) -> np.ndarray:
        """The share of best candidates with this sight that are right."""
        return _logistic(self.terms(sight, crowd) @ self.curve)

    def terms(self, sight: np.ndarray, crowd: np.ndarray | float) -> np.ndarray:
        return np.column_stack([np.log((sight + _FAINTEST) / self.bar(crowd)), np.ones(len(sight))])


# Round middle values of what the sets in docs/recognition.md gave.
SHIPPED = Calibration(bars=np.full(2, 0.4), likeness_bar=np.array(0.7), curve=np.array([3.5, 1.5]))


def calibrate(probes: Sequence[Probe], landmarks: int) -> Calibration:
    sound = _table([probe.as_stranger for probe in probes if not _shows_another(probe)])
    kinds = [_by_chance(kind) for kind in _kinds(sound)]
    if not kinds:
        return SHIPPED
    strangers = np.vstack(kinds)
    likeness_bar = np.quantile(kinds[0][:, LIKENESS], 0.95)
    floor = _LEAST_DEEP_BAR if likeness_bar else _LEAST_BAR
    # So few probes can show that more caution is needed, but not that less will do.
    if len(kinds[0]) < _LEAST_PROBES:
        floor = _CAUTIOUS_BAR if len(kinds) > 1 else SHIPPED.bars[0]
        likeness_bar = np.maximum(likeness_bar, SHIPPED.likeness_bar)
    calm, crowded = (_bar(kind, landmarks) for kind in (kinds[0], kinds[-1]))
    bars = np.maximum.accumulate([floor, calm, crowded])[1:]
    calibration = Calibration(bars, np.array(likeness_bar), SHIPPED.curve)

    known = _table([probe.as_known for probe in probes])
    known = known[(known[:, RIGHT] > 0) | (known[:, GEOMETRY] < _beyond_chance(strangers))]
    if min(len(known), len(strangers)) < _LEAST_PROBES:
        return calibration
    return replace(calibration, curve=_fitted_curve(calibration, np.vstack([known, strangers])))


def _table(outcomes: Sequence[np.ndarray]) -> np.ndarray:
    return np.concatenate([np.empty(0), *outcomes]).reshape(-1, 4)


def _shows_another(probe: Probe) -> bool:
    """Whether it is misfiled, or its landmark has a twin: either way it makes no stranger."""
    known, stranger = probe.as_known, probe.as_stranger
    if not (known.size and stranger.size and known[GEOMETRY] >= CLEAR_GEOMETRY):
        return False
    twin = max(CLEAR_GEOMETRY, _TWIN_SHARE * known[GEOMETRY], _TWIN_PER_CROWD * stranger[CROWD])
    return bool(not known[RIGHT] or stranger[GEOMETRY] >= twin)


def _kinds(strangers: np.ndarray) -> list[np.ndarray]:
    """Those with no crowd and those with one, or all together if either are too few."""
    crowded = strangers[:, CROWD] >= _CROWDED
    if min(crowded.sum(), (~crowded).sum()) >= _LEAST_OF_A_KIND:
        return [strangers[~crowded], strangers[crowded]]
    return [strangers] if len(strangers) else []


def _beyond_chance(strangers: np.ndarray) -> float:
    """A clear match is no chance, unless the buildings are all so alike that it is the rule."""
    return max(CLEAR_GEOMETRY, 3 * float(np.median(strangers[:, GEOMETRY])))


def _by_chance(strangers: np.ndarray) -> np.ndarray:
    """Without those that matched a neighbour in view, or a photo with a wrong label."""
    return strangers[strangers[:, GEOMETRY] < _beyond_chance(strangers)]


def _bar(strangers: np.ndarray, landmarks: int) -> float:
    middle, high = np.quantile(strangers[:, GEOMETRY], [0.5, 0.95])
    return middle + max(_HEADROOM * (high - middle), _VARIETY * middle / np.sqrt(landmarks))


def _fitted_curve(calibration: Calibration, outcomes: np.ndarray) -> np.ndarray:
    """Logistic regression with the shipped curve as its prior, by damped Newton steps."""
    sights = calibration.sight(outcomes[:, GEOMETRY], outcomes[:, LIKENESS])
    terms, curve = calibration.terms(sights, outcomes[:, CROWD]), SHIPPED.curve
    for _ in range(_FITTING_STEPS):
        chances = _logistic(terms @ curve)
        errors = chances - outcomes[:, RIGHT]
        gradient = terms.T @ errors + _CURVE_STIFFNESS * (curve - SHIPPED.curve)
        hessian = (terms.T * chances * (1 - chances)) @ terms + _CURVE_STIFFNESS * np.eye(2)
        curve = curve - np.clip(np.linalg.solve(hessian, gradient), -0.5, 0.5)
    return np.array([max(curve[0], 1), curve[1]])


def _logistic(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits))
