"""Fitting the scorers to examples. `python -m benchmarks.accuracy` makes those, and calls this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from viewcone.shared.config import Scorer
from viewcone.shared.scoring.scorer import activations

ROUNDS = 500
STARTS = 3
WRONG_LABELS = 0.01


@dataclass(frozen=True)
class Examples:
    """A row for each candidate in each view of each query. A query's rows lie together."""

    signals: Mapping[str, np.ndarray]
    queries: np.ndarray  # (rows,) each one's number, from 0
    is_true: np.ndarray  # (rows,) whether it is the landmark that the query shows
    weights: np.ndarray  # (queries,)
    things: np.ndarray  # (rows,) the odds that its match is only of a thing


def fit_scorer(examples: Examples, signs: Mapping[str, int], units: int, penalty: float) -> Scorer:
    """The mean of several fits, as one perceptron. Each alone ends in a minimum of its own."""
    fits = [_fitted(examples, signs, units, penalty, seed) for seed in range(STARTS)]
    weights = np.array([each for each, _ in fits])
    return Scorer(
        signals=list(signs),
        weights=np.column_stack([*weights[..., :-1], weights[..., -1].mean(0)]).round(4).tolist(),
        output=(np.concatenate([output for _, output in fits]) / STARTS).round(4).tolist(),
    )


def _fitted(
    examples: Examples, signs: Mapping[str, int], units: int, penalty: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Make each query's truth likeliest under a softmax of its rows and "no landmark".

    A signal whose sign is 1 can only speak for a candidate, and one whose sign is -1 only against.
    `units` are hidden ones, in pairs, and `penalty` is on the squares of the standardised weights.
    """
    inputs = np.column_stack([examples.signals[name] for name in signs]).astype(np.float32)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + np.float32(1e-3)
    inputs = np.insert((inputs - mean) / spread, len(signs), 1, axis=1)
    queries, is_true, weights = examples.queries, examples.is_true, examples.weights
    is_stranger, shape = np.bincount(queries, is_true) == 0, (len(signs) + 1, units + 1)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        first, output = flat[units:].reshape(shape), flat[:units].astype(np.float32)
        sums = inputs @ first.astype(np.float32)
        hidden, bends = activations(sums[:, :-1], units)
        doubts = np.exp(-np.clip(hidden @ output + sums[:, -1], -60, 60), dtype=float)
        odds = 1 / (doubts + examples.things)
        totals, truths = (
            1 + np.bincount(queries, odds),
            is_stranger + np.bincount(queries, odds * is_true),
        )
        chances = (1 - WRONG_LABELS) * truths / totals
        pulls = weights * chances / (chances + WRONG_LABELS)
        slopes = odds * ((pulls / totals)[queries] - is_true * (pulls / truths)[queries])
        sums[:, -1] = slopes * odds * doubts
        sums[:, :-1] = sums[:, -1:] * output * bends
        gradient = np.append(sums[:, -1] @ hidden, inputs.T @ sums)
        decay = penalty * flat * is_penalised
        return decay @ flat / 2 - weights @ np.log(chances + WRONG_LABELS), gradient + decay

    row_signs = np.array([*signs.values(), 0])
    every_sign = np.append(np.ones(units), np.repeat(row_signs, shape[1]))
    is_penalised = np.arange(len(every_sign)) < len(every_sign) - shape[1]  # all but the biases
    start = np.random.default_rng(seed).normal(0, 0.1, shape)
    start[-1] = *np.linspace(-3, 1, units), -4
    flat = np.append(np.full(units, 0.5), start)
    flat = np.where(every_sign, np.abs(flat) * every_sign, flat)
    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in every_sign]
    flat = minimize(loss, flat, jac=True, bounds=bounds, options={"maxiter": ROUNDS}).x
    first = flat[units:].reshape(shape)
    raw = first[:-1] / spread[:, None]
    return np.vstack([raw, first[-1] - mean @ raw]), flat[:units]


def fit_movers(patches: Sequence[np.ndarray], moving: Sequence[np.ndarray]) -> list[float]:
    """From photos' grids of signatures, and masks of the patches that show people or vehicles."""
    from sklearn.linear_model import LogisticRegression

    bits = np.vstack(
        [np.unpackbits(it.view(np.uint8), axis=2).reshape(it[..., 0].size, -1) for it in patches]
    )
    model = LogisticRegression(C=0.01).fit(
        bits.astype(np.float32), np.concatenate(moving, axis=None)
    )
    return np.append(model.coef_, model.intercept_).astype(float).round(3).tolist()
