"""Groups of photos that show one place: agglomerative clustering, with a fitted rule for joining.

One photo of two buildings links them, so links alone would chain a whole street together. The rule
therefore judges whole groups: how many links they have for their size, how alike they look beside
their own photos, and where and when they were taken.
"""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from viewcone.shared.config import Scorer
from viewcone.shared.labelling.graph import PileGraph
from viewcone.shared.scoring.evidence import Signals
from viewcone.shared.scoring.scorer import log_odds

# Written by `python -m benchmarks.accuracy WORK --only piles --ship`.
FITTED = Path(__file__).with_name("fitted.json")
SCORERS = TypeAdapter(dict[str, Scorer])
# A wrong join spoils many pairs and is never taken back, so it needs odds of 33 to 1.
LEAST_LOG_ODDS = 3.5
_LARGE_GROUP, _LARGE_LEAD, _NEAR_LEAD = 8, 2.0, 3.0

# From each photo's group, (n, 2) groups and their signals, to the log odds that each pair is one.
Judge = Callable[[np.ndarray, np.ndarray, Signals], np.ndarray]


def group_photos(graph: PileGraph, scorers: Mapping[str, Scorer] | None = None) -> np.ndarray:
    """(photos,) each one's group, which goes by the number of one of its photos.

    The clearest matches of local features come first. Among many photos that all match well, no
    single link stands out, and the fitted rule would not get started.
    """
    chosen = scorers or _shipped()
    rough = agglomerate(graph, np.arange(graph.size), _by_clear_matches, 0)
    return agglomerate(
        graph, rough, lambda _, __, it: log_odds(it, chosen) + _lead(it), LEAST_LOG_ODDS
    )


def _lead(signals: Signals) -> np.ndarray:
    """Log odds for two cases that the fit has too few real examples of, and so undervalues."""
    both_are_large = np.maximum(signals["fewer"] - np.log(_LARGE_GROUP), 0)
    return _LARGE_LEAD * both_are_large + _NEAR_LEAD * signals["share of near"]


def _by_clear_matches(groups: np.ndarray, pairs: np.ndarray, signals: Signals) -> np.ndarray:
    """Above 0 where these are many, beside the groups' other matches and numbers of photos."""
    # Both constants are set by hand. Two single photos join if each is the other's clear match.
    count, share = np.expm1(signals["clear matches"]), signals["share of clear matches"]
    return np.log(share * np.sqrt(count) + 1e-9) + 2.8 * signals["density of clear matches"] - 1.6


def agglomerate(graph: PileGraph, groups: np.ndarray, judge: Judge, least: float) -> np.ndarray:
    """Each round judges all pairs at once and joins the surer half, so the rounds are few."""
    while len((found := graph.between(groups))[0]):
        scores = judge(groups, *found)
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > least)]
        if not len(order):
            break
        groups = _successors(found[0][order], np.bincount(groups, minlength=graph.size))[groups]
    return groups


def _successors(pairs: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """What each group becomes, given the pairs that may join, the surest first.

    A group joins its best partner if that is larger, and is not itself joining another. So nothing
    is chained within one round, though a large group may take in many small ones.
    """
    _, firsts = np.unique(pairs, return_index=True)
    best = np.sort(firsts)
    movers, partners = pairs.ravel()[best], pairs.ravel()[best ^ 1]
    successors, grown = np.arange(len(sizes)), sizes.copy()
    wishes = [it for it in zip(movers, partners, strict=True) if sizes[it[0]] <= sizes[it[1]]]
    for mover, partner in wishes[: len(wishes) // 2 + 1]:
        is_free = grown[mover] == sizes[mover] and successors[partner] == partner
        if is_free and grown[partner] < 2 * sizes[partner]:
            successors[mover] = partner
            grown[partner] += sizes[mover]
    return successors


@cache
def _shipped() -> dict[str, Scorer]:
    return SCORERS.validate_json(FITTED.read_bytes())
