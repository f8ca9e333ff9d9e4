"""What speaks for a candidate: its own evidence, beside its best rival's and the crowd's."""

from collections.abc import Mapping

import numpy as np

from viewcone.shared.config import ScoringConfig

Signals = dict[str, np.ndarray]  # each is (candidates,)
Sizes = Mapping[str, np.ndarray | int]

# The crowd shows how well the photo matches by chance. It is the third rival, as a photo may well
# show three landmarks, or else the second. A lone rival may be the landmark's double.
_CROWD, _LEAST_CROWD = 3, 2


def signals_of(
    evidence: Mapping[str, np.ndarray],
    rivals: np.ndarray,
    sizes: Sizes,
    config: ScoringConfig,
) -> Signals:
    """`rivals` is a (candidates, candidates) mask. A missing rival's or crowd's signal is 0.

    `sizes` say what chance can do: more "photos" and "classes", or fewer "words", give it more.
    """
    count = rivals.sum(axis=1).clip(max=_CROWD)
    signals = {
        "no rival": count == 0,
        "no crowd": count < _LEAST_CROWD,
        "small crowd": count < _CROWD,
        **{name: np.full(len(count), np.log(size)) for name, size in sizes.items()},
    }
    for name, values in evidence.items():
        ranked = -np.sort(np.where(rivals, -values, np.inf), axis=1)
        best, crowd = ranked[:, 0], ranked[np.arange(len(count)), count - 1]
        best = np.where(signals["no rival"], 0, best)
        crowd = np.where(signals["no crowd"], 0, crowd)
        if name == "corroboration":
            signals["rival matches"] = np.minimum(best, config.chance["geometry"])
        # Among look-alikes everything matches well, and only what lies beyond that counts.
        common = np.maximum(crowd - config.chance.get(name, np.inf), 0)
        signals |= {
            name: values - common,
            f"rival {name}": best - common,
            f"crowd {name}": crowd - common,
        }
    return signals
