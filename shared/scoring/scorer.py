"""From signals to each candidate's probability of being in the photo."""

import numpy as np

from viewcone.shared.config import ScorerWeights, ScoringConfig
from viewcone.shared.scoring.signals import Signals


def log_odds(signals: Signals, scorer: ScorerWeights) -> np.ndarray:
    """(candidates,) of each against "no landmark".

    Each term is a logistic regression, and their odds add up: any one kind of evidence can be
    enough, and a network that sees no likeness cannot undo a clear match of local features.
    """
    inputs = signals | {"bias": np.ones_like(signals["photos"])}
    terms = [sum(weight * inputs[name] for name, weight in term.items()) for term in scorer]
    return np.logaddexp.reduce(np.array(terms))


def damped(log_odds: float, config: ScoringConfig) -> float:
    if log_odds < 0:
        return log_odds * config.doubt_damping
    return min(log_odds, config.damped_from + (log_odds - config.damped_from) * config.damping)


def probabilities(log_odds: np.ndarray, rivalry: np.ndarray) -> np.ndarray:
    """A softmax of each candidate with its rivals and "no landmark", so look-alikes share.

    `rivalry[c, d]` weighs d's odds against c's. It is 0 for two that can both be in the photo.
    """
    odds = np.exp(np.minimum(log_odds, 100))
    return odds / (1 + odds + rivalry @ odds)
