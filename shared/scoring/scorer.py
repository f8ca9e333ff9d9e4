"""From signals to each candidate's probability of being in the photo."""

from collections.abc import Mapping

import numpy as np

from viewcone.shared.config import Config, Scorer
from viewcone.shared.index.regions import may_be_a_thing
from viewcone.shared.scoring.evidence import Signals


def log_odds(signals: Signals, scorers: Mapping[str, Scorer]) -> np.ndarray:
    """(candidates,) of each against "no landmark", by the scorer that weighs most signals."""
    usable = (each for each in scorers.values() if signals.keys() >= set(each.signals))
    scorer = max(usable, key=lambda each: len(each.signals))
    weights = np.array(scorer.weights)
    sums = np.column_stack([signals[name] for name in scorer.signals]) @ weights[:-1] + weights[-1]
    return activations(sums[:, :-1], len(scorer.output))[0] @ scorer.output + sums[:, -1]


def activations(sums: np.ndarray, units: int) -> tuple[np.ndarray, np.ndarray]:
    """The hidden units' values and slopes. Every other unit says "or", and the rest say "and".

    None levels off on both sides, so evidence beyond that of any example still counts.
    """
    sides, roots = np.resize(np.array([1, -1], np.float32), units), np.sqrt(sums * sums + 1)
    return (sums + sides * roots) / 2, (1 + sides * sums / roots) / 2


def thing_odds(signals: Signals, config: Config) -> np.ndarray:
    """(candidates,) the odds that the best match is only of a van, a sign or a stamp."""
    supports, covers = np.expm1(signals["support"]), signals["most cover"]
    odds = np.exp(np.minimum(log_odds(signals, config.fitted.things), 60))
    return odds * may_be_a_thing(supports, covers, config.regions)


def landmark_odds(signals: Signals, rivals: np.ndarray, config: Config) -> np.ndarray:
    """(candidates,) a name needs both a good match, and one that is of the landmark itself."""
    things = thing_odds(signals, config)
    scores = log_odds(signals | rival_thing(things, signals, rivals), config.fitted.scorers)
    return 1 / (np.exp(-scores.clip(-60, 60)) + things)


def rival_thing(things: np.ndarray, signals: Signals, rivals: np.ndarray) -> Signals:
    strongest = (rivals * signals["support"]).argmax(axis=1)
    return {"rival thing": rivals.any(axis=1) * (things / (1 + things))[strongest]}


def probabilities(odds: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """Each candidate competes with its rivals and "no landmark", so look-alikes share."""
    return odds / (1 + odds + rivals @ odds)
