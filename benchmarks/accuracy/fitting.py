"""Which signals each scorer weighs, and how much each kind of example counts."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from itertools import accumulate
from operator import or_
from pathlib import Path
from typing import get_args

import numpy as np

from benchmarks.accuracy.examples import WITH_THINGS, Example, kept_examples, movers
from benchmarks.accuracy.sets import FITTED_ON, REAL, family
from benchmarks.accuracy.tagging import made_up_fits
from viewcone.shared.config import DEFAULT, Config, Fitted
from viewcone.shared.context.fit import Fits
from viewcone.shared.index.regions import may_be_a_thing
from viewcone.shared.scoring.evidence import Tier, signs
from viewcone.shared.scoring.fitting import Examples, fit_scorer
from viewcone.shared.scoring.scorer import rival_thing, thing_odds
from viewcone.shared.scoring.signals import COMPARED, SOURCES, tag_signals

# The signals of the view, the tags and the rivals, which every model has.
CIRCUMSTANCES = signs(
    rising="words, near, faced, rival thing",
    falling="classes, nearer rival, better faced rival, remote, mirrored, turned, reframed, masked",
    either="no rival, no background, small background",
)
# By the evidence at hand. Each scorer also weighs the signals of the ones before it.
SCORERS = {
    tier: reduce(or_, (it.signs for it in SOURCES if it.needs == tier), CIRCUMSTANCES)
    for tier in get_args(Tier)
}
THINGS = {
    "local": signs(
        rising="support",
        falling="most cover, least cover",
        either="likeness, pairs, height, width, inward, shift, miss, kernel, reframed",
    ),
    "embeddings": signs(falling="cosine"),
    "patches": signs(
        rising="moving, astray", falling="around, rest", either="within, patch likeness, patches"
    ),
}
UNITS, PENALTY = 8, 15.0
THING_UNITS, THING_PENALTY = 6, 1.0
THINGS_PRIOR = 1 / 4  # for each lesson, against one for a landmark, where a match may be either

# The real sets count alike, and oxford's two forms share. Only "twins" has doubles alone.
SET_WEIGHTS = {"oxford": 0.6, "few-shot": 0.6, "town": 0.5, "village": 0.5, "twins": 1.0}
# Two known photos to a stranger, which is what a confidence therefore supposes.
KIND_WEIGHTS = {
    "whole": {"known": 250, "left out": 100, "own": 50, "outside": 100},
    "thinned_out": {"known": 100, "left out": 40, "outside": 20},
    # Most of the world is a stranger to a few landmarks.
    "small": {"known": 100, "left out": 120, "outside": 20},
    "misfiled": {"known": 75},
    "among_all_sets": {"known": 125, "left out": 40, "own": 20, "outside": 40},
    "with_things": {"known": 100, "left out": 40, "outside": 30},
    "stamped": {"outside": 30},
    "of_nothing": {"outside": 100},
    "from_afar": {"known": 50, "left out": 10},
    "altered": {"known": 100, "left out": 30},
}
CLEAR = np.log1p(DEFAULT.regions.clear_support)
FEW = 20  # a kind with fewer examples counts for less
TAGGED, WITHOUT_PHRASES = 0.5, 0.1  # the shares of examples that are also asked so
MISSED_BY_COSINE = 0.002  # of known photos


def fit_without(work: Path, evidence: Collection[str], left_out: str) -> Fitted:
    """On every set but one family's, and without some signals."""
    sets = {name: kept_examples(work, name) for name in FITTED_ON if family(name) != left_out}
    clear = joined([it for name, each in sets.items() for it in clear_matches(name, each)])
    fitted = Fitted(
        scorers={},
        things={
            name: fit_scorer(clear, own, THING_UNITS, THING_PENALTY)
            for name, own in accumulated(THINGS, evidence)
        },
        movers=movers(work),
        least_cosine=least_cosine([it for each in sets.values() for it in each]),
    )
    config = DEFAULT.model_copy(update={"fitted": fitted})
    examples = joined([it for name, each in sets.items() for it in weighted(name, each, config)])
    scorers = {
        name: fit_scorer(examples, with_rivals(own), UNITS, PENALTY)
        for name, own in accumulated(SCORERS, evidence)
    }
    return fitted.model_copy(update={"scorers": scorers})


def accumulated(
    kinds: dict[str, dict[str, int]], without: Collection[str]
) -> Iterator[tuple[str, dict[str, int]]]:
    for kind, every in zip(kinds, accumulate(kinds.values(), or_), strict=True):
        yield kind, {name: sign for name, sign in every.items() if name not in without}


def with_rivals(own: dict[str, int]) -> dict[str, int]:
    return own | {
        f"{whose} {it}": -1 for it in COMPARED if it in own for whose in ("rival", "background")
    }


def clear_matches(name: str, examples: Sequence[Example]) -> Iterator[Examples]:
    """Those of a pasted thing, and those of a landmark itself."""
    # Synthetic buildings all have the same windows, so their wrong matches are of more than things.
    plain = {each.lesson for each in examples} - set(WITH_THINGS)
    for lessons in [plain, *({it} for it in WITH_THINGS if name in REAL)]:
        own, is_thing = [it for it in examples if it.lesson in lessons], lessons != plain
        rows = np.vstack([each.signals[each.is_true != is_thing] for each in own])
        supports, covers = (rows[:, own[0].names.index(it)] for it in ("support", "most cover"))
        rows = rows[may_be_a_thing(np.expm1(supports), covers, DEFAULT.regions)]
        count, weight = len(rows), 200 * (THINGS_PRIOR if is_thing else 1)
        yield Examples(
            dict(zip(own[0].names, rows.T, strict=True)),
            np.arange(count),
            np.full(count, is_thing),
            np.full(count, weight / (count + FEW)),
            np.zeros(count),
        )


def least_cosine(examples: Sequence[Example]) -> float:
    """Below it lie hardly any known photos, of those whose first view is their only framing."""
    best = []
    for example in (it for it in examples if it.kind == "known"):
        signals = dict(zip(example.names, example.signals.T, strict=True))
        if example.lesson != "altered" and not signals["reframed"].any():
            best.append(signals["cosine"][signals["turned"] + signals["masked"] == 0].max())
    return round(float(np.quantile(best, MISSED_BY_COSINE)), 3)


def weighted(name: str, own: Sequence[Example], config: Config) -> Iterator[Examples]:
    random = np.random.default_rng(0)
    counts = Counter((each.lesson, each.kind) for each in own)
    weights = {
        (lesson, kind): SET_WEIGHTS.get(name, 1) * KIND_WEIGHTS[lesson][kind] / (count + FEW)
        for (lesson, kind), count in counts.items()
    }
    for each in own:
        yield from _variants(each, weights[each.lesson, each.kind], config, random)


def joined(parts: Sequence[Examples]) -> Examples:
    firsts = np.cumsum([0, *(len(part.weights) for part in parts)])
    return Examples(
        {name: np.concatenate([part.signals[name] for part in parts]) for name in parts[0].signals},
        np.concatenate([part.queries + first for part, first in zip(parts, firsts, strict=False)]),
        np.concatenate([part.is_true for part in parts]),
        np.concatenate([part.weights for part in parts]),
        np.concatenate([part.things for part in parts]),
    )


def _variants(
    example: Example, weight: float, config: Config, random: np.random.Generator
) -> Iterator[Examples]:
    """As it is, and perhaps with tags, or without phrases."""
    seen, unknown = (
        dict(zip(example.names, example.signals.T, strict=True)),
        np.full(len(example.labels), np.nan),
    )
    things = thing_odds(seen, config)
    seen |= rival_thing(things, seen, example.rivals)
    untagged = seen | tag_signals(Fits(unknown, unknown, unknown), example.rivals)
    # A candidate that leads by nothing has odds of next to none, and would only slow the fit.
    leads = np.any(
        [seen[it] >= seen[f"rival {it}"] for it in ("support", "kernel", "cosine", "patches")],
        axis=0,
    )
    leads |= seen["support"] >= CLEAR

    def variant(signals: dict, factor: float) -> Examples:
        kept = example.contends & (
            leads
            | example.is_true
            | (signals["near"] > 0.5) & (seen["patches"] > seen["background patches"])
        )
        rows = {name: np.float32(values[kept]) for name, values in signals.items()}
        return Examples(
            rows,
            np.zeros(kept.sum(), int),
            example.is_true[kept],
            np.array([weight * factor]),
            things[kept],
        )

    if (plain := variant(untagged, 1)).queries.size:
        yield plain
        if random.random() < WITHOUT_PHRASES:
            lacking = {name: 0 * it for name, it in untagged.items() if name.endswith("phrases")}
            yield variant(untagged | lacking | {"no phrases": 1 + lacking["phrases"]}, 1)
        if random.random() < TAGGED:
            fits, factor = made_up_fits(example, random)
            # Tags that speak of nothing cannot be told from none.
            if (fits.nearness >= DEFAULT.context.plausible).any() or fits.remoteness.any():
                yield variant(seen | tag_signals(fits, example.rivals), factor)
