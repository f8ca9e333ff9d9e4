"""Fitting a scorer: the likelihood of each query's truth, under `probabilities`."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.accuracy.examples import Example, kept_examples
from benchmarks.accuracy.sets import FITTED_ON, family
from viewcone.shared.config import ScorerWeights

_LOCAL, _EMBEDDINGS = (
    ("support", "geometry", "corroboration", "kernel", "phrases"),
    ("cosine", "mean cosine"),
)
# The evidence that each term of each scorer weighs.
TERMS = {
    "local": [_LOCAL],
    "embeddings": [_LOCAL, (*_LOCAL, *_EMBEDDINGS), _EMBEDDINGS],
    "patches": [_LOCAL, (*_LOCAL, *_EMBEDDINGS, "patches"), _EMBEDDINGS],
}
# The real sets count alike, and oxford's two forms share. Only "twins" has doubles with no crowd.
_SET_WEIGHTS = {"oxford": 0.6, "few-shot": 0.6, "town": 0.5, "village": 0.5, "twins": 1.5}
_KIND_WEIGHTS = {
    "whole": {"known": 100, "left out": 100, "own": 50, "outside": 100},
    "thinned": {"known": 30, "left out": 30, "own": 15, "outside": 30},
    # Most of the world is a stranger to a few landmarks.
    "small": {"known": 30, "left out": 150, "outside": 30},
    "misfiled": {"known": 100, "own": 30},
    "pooled": {"known": 100, "left out": 70, "own": 30, "outside": 100},
}
_FEW = 20  # a kind with fewer examples counts for less
_PENALTY = 0.1  # on the squares of the standardised weights
_WRONG_LABELS = 0.01


def fit_without(work: Path, evidence: Collection[str], left_out: str) -> dict[str, ScorerWeights]:
    """On every set but one family's, and without some kinds of evidence."""
    sets = [name for name in FITTED_ON if family(name) != left_out]
    return fit_scorers({name: kept_examples(work, name) for name in sets}, evidence)


def fit_scorers(
    examples: Mapping[str, Sequence[Example]], without: Collection[str] = ()
) -> dict[str, ScorerWeights]:
    """From each set's examples. `without` leaves a kind of evidence out."""
    every, weights = [], []
    for name, own in examples.items():
        counts = Counter((each.kind, each.catalogue) for each in own)
        every += own
        weights += [
            _SET_WEIGHTS.get(name, 1)
            * _KIND_WEIGHTS[it.catalogue][it.kind]
            / (counts[it.kind, it.catalogue] + _FEW)
            for it in own
        ]
    return {
        scorer: _fit(every, np.array(weights), scorer, [_bounds(term, without) for term in terms])
        for scorer, terms in TERMS.items()
    }


def _bounds(evidence: Sequence[str], without: Collection[str]) -> dict[str, tuple]:
    """More evidence never counts against a candidate, nor a rival's for it, on any set."""
    bounds = dict.fromkeys(["no rival", "no crowd", "small crowd"], (None, None))
    bounds |= dict.fromkeys(["photos", "classes"], (None, 0))
    for name in (each for each in evidence if each not in without):
        bounds |= {name: (0, None), f"rival {name}": (None, 0), f"crowd {name}": (None, 0)}
    if "support" in bounds:
        bounds |= {"rival matches": (None, 0), "words": (0, None)}
    return bounds


def _fit(
    examples: Sequence[Example], weights: np.ndarray, scorer: str, terms: list[dict]
) -> ScorerWeights:
    names, rows, truths = list(dict.fromkeys(name for term in terms for name in term)), [], []
    for example in examples:
        found = example.by_scorer[scorer]
        is_true = found.classes == example.truth
        # What has another part of the photo to itself may well be there too, and has no label.
        contends = is_true | found.rivals[is_true].all(axis=0)
        rows.append(np.column_stack([found.signals[name] for name in names])[contends])
        truths.append(is_true[contends])
    query = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    inputs, is_true = np.vstack(rows), np.concatenate(truths)
    mean, spread, is_known = (
        inputs.mean(axis=0),
        inputs.std(axis=0),
        np.bincount(query, is_true) > 0,
    )
    inputs = np.insert((inputs - mean) / spread, len(names), 1, axis=1)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        values = flat.reshape(-1, len(terms))
        parts = np.exp(np.clip(inputs @ values, -60, 60))
        odds = parts.sum(axis=1)
        totals = 1 + np.bincount(query, odds)
        chances = (
            (1 - _WRONG_LABELS) * np.where(is_known, np.bincount(query, odds * is_true), 1) / totals
        )
        likelihoods = chances + _WRONG_LABELS
        slopes = (weights * chances / likelihoods)[query] * (1 / totals[query] - is_true / odds)
        gradient = inputs.T @ (slopes[:, None] * parts)
        gradient[:-1] += _PENALTY * values[:-1]
        return _PENALTY * np.square(values[:-1]).sum() / 2 - weights @ np.log(
            likelihoods
        ), gradient.ravel()

    bounds = [term.get(name, (0, 0)) for name in names for term in terms] + [(None, None)] * len(
        terms
    )
    start = np.r_[np.zeros(len(names) * len(terms)), [-4] * len(terms)]
    fitted = minimize(
        loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 300}
    ).x
    *standardised, biases = fitted.reshape(-1, len(terms))
    raw = np.transpose(standardised) / spread
    return [
        {
            name: round(weight, 4)
            for name, weight in zip([*names, "bias"], [*own, bias], strict=True)
            if weight
        }
        for own, bias in zip(raw.tolist(), (biases - raw @ mean).tolist(), strict=True)
    ]
