"""Fitting the rule by which `viewcone label` joins groups, and measuring it on piles left out."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from benchmarks.accuracy.fitting import joined
from benchmarks.accuracy.piles import Pile, kept_piles
from benchmarks.accuracy.sets import DISTINCT
from benchmarks.timing import Row, print_table
from viewcone.shared.config import DEFAULT, Fitted, Scorer
from viewcone.shared.context.geodesy import destination
from viewcone.shared.labelling.circumstances import Circumstances
from viewcone.shared.labelling.graph import PileGraph
from viewcone.shared.labelling.grouping import agglomerate, group_photos
from viewcone.shared.labelling.links import links_of
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.tags import NO_TAGS, Tags
from viewcone.shared.scoring.evidence import Signals, signs
from viewcone.shared.scoring.fitting import Examples, fit_scorer
from viewcone.shared.scoring.scorer import log_odds

FITTED_ON = (*DISTINCT, "town", "village")


def amounts(*names: str) -> dict[str, int]:
    forms = "", "density of ", "share of ", "lesser share of "
    return {form + name: 1 for name in names for form in forms}


def strengths(*names: str) -> dict[str, int]:
    forms = {"best ": 1, "lower own ": 0, "higher own ": 0}
    return {form + name: sign for name in names for form, sign in forms.items()}


LOCAL = amounts("links", "matches", "neighbours", "near", "soon") | strengths("odds", "support")
LOCAL |= signs(falling="apart", either="fewer, more, pile, tagged")
DEEP = LOCAL | amounts("mixture") | strengths("share")
DEEP |= signs("cosine, mean cosine, whitened cosine, whitened mean cosine", "gap, whitened gap")
UNITS, PENALTY, ROUNDS = 4, 3.0, 2
MOST_ROWS = 400  # of one pile's pairs, in each way that it is grouped
# By a pile's kind. Synthetic buildings match each other far better than real ones, so count less.
WEIGHTS, SYNTHETIC_WEIGHT = (
    {"whole": 300, "thinned": 100, "small": 30, "forty": 30, "look-alikes": 50},
    0.1,
)


def graph_of(
    pile: Pile, fitted: Fitted, circumstances: list[Circumstances] | None = None, deep: bool = True
) -> PileGraph:
    def local(signals: Signals) -> Signals:
        best = np.argsort(-signals.get("support", np.empty(0)), kind="stable")[:12]
        return {name: it[best] for name, it in signals.items() if "cosine" not in name}

    config = DEFAULT.model_copy(update={"fitted": fitted})
    links = [links_of(each if deep else local(each), config) for each in pile.signals]
    vectors = pile.vectors if deep else pile.vectors[:, :0]
    return PileGraph(links, vectors, circumstances or [Circumstances()] * len(links))


def made_up_walk(places: np.ndarray, random: np.random.Generator) -> list[Circumstances]:
    """Synthetic tags and times: a town or a museum, visited landmark by landmark."""
    count, spacing_m = places.max() + 1, np.exp(random.uniform(np.log(15), np.log(600)))
    sites = spacing_m * np.sqrt(count) * ([1, 1j] @ random.random((2, count)))
    for at in np.flatnonzero(random.random(count) < random.choice([0, 0.2, 0.8])):  # next door
        sites[at] = random.choice(sites[:3]) + [1, 1j] @ random.normal(0, 15, 2)
    has_position, has_heading, has_time = random.choice([0, 0.5, 1, 1, 1, 1], 3)
    visits = places * 100 + random.integers(0, np.bincount(places)[places] // 8 + 1)
    walk, clock, here = [Circumstances()] * len(places), datetime(2020, 1, 1), 0j
    for visit in random.permutation(np.unique(visits)):
        side = random.uniform(0, 2 * np.pi)
        for photo in random.permutation(np.flatnonzero(visits == visit)):
            side += random.normal(0, 0.6)
            camera = sites[places[photo]] + random.lognormal(np.log(40), 0.7) * np.exp(1j * side)
            clock += timedelta(seconds=abs(camera - here) / 2 + random.lognormal(2.5, 1.2))
            here, fix = camera, camera + [1, 1j] @ random.normal(0, random.lognormal(2.3, 1), 2)
            heading = np.degrees(side) + 180 + random.normal(0, random.choice([20, 20, 20, 180]))
            latitude, longitude = destination((0, 0), np.angle(fix, deg=True), abs(fix))
            is_placed, is_aimed, is_timed = random.random(3) < (has_position, has_heading, has_time)
            tags = Tags(
                latitude=latitude, longitude=longitude, heading=heading if is_aimed else None
            )
            walk[photo] = Circumstances(tags if is_placed else NO_TAGS, clock if is_timed else None)
    return walk


def fit_without(work: Path, fits: Mapping[str, Fitted], left_out: str) -> dict[str, Scorer]:
    """First on the groups that a faultless rule passes through, and then also on its own."""
    scorers, random = {}, np.random.default_rng(0)
    for kind, own in {"local": LOCAL, "deep": DEEP}.items():
        piles = [
            (
                graph_of(pile, fits[left_out], walk, kind == "deep"),
                pile.places,
                _weight(name, title),
            )
            for name in FITTED_ON
            if name != left_out
            for title, pile in kept_piles(work, name).items()
            for walk in (None, made_up_walk(pile.places, random))
        ]
        examples: list[Examples] = []
        for _ in range(ROUNDS):
            examples += [_examples(*each, scorers.get(kind), random) for each in piles]
            scorers[kind] = fit_scorer(joined(examples), own, UNITS, PENALTY)
    return scorers


def _kind(title: str) -> str:
    return "small" if " of " in title else title.split()[0]


def _weight(name: str, title: str) -> float:
    return WEIGHTS[_kind(title)] * (1 if name in DISTINCT else SYNTHETIC_WEIGHT)


def _examples(
    graph: PileGraph,
    places: np.ndarray,
    weight: float,
    scorer: Scorer | None,
    random: np.random.Generator,
) -> Examples:
    """Each group with its best partners, once for each pair of groups that comes about."""
    seen, parts = set(), []

    def judge(groups: np.ndarray, pairs: np.ndarray, signals: Signals) -> np.ndarray:
        counts = csr_array((np.ones(len(groups)), (groups, places)))
        sizes = counts.sum(axis=1)[pairs]
        is_true = counts[pairs[:, 0]].multiply(counts[pairs[:, 1]]).sum(axis=1) > sizes.prod(1) / 2
        promise = signals["share of links"] + signals["share of neighbours"]
        promise += signals.get("whitened cosine", 0) + 1
        scores = log_odds(signals, {"": scorer}) if scorer else promise
        order = np.argsort(-scores, kind="stable")
        leads = order[np.unique(np.unique(pairs[order], return_index=True)[1] // 2)]
        new = [at for at in leads if (*pairs[at], *sizes[at]) not in seen]
        seen.update((*pairs[at], *sizes[at]) for at in new)
        rows = {name: it[new] for name, it in signals.items()}
        parts.append(_rows(rows, is_true[new], np.ones(len(new))))
        return scores if scorer else np.where(is_true, scores, -1)

    # From single photos to past where the rule will stop, to see all that may come about.
    agglomerate(graph, np.arange(graph.size), judge, least=0)
    every = joined(parts)
    kept = np.sort(random.permutation(len(every.weights))[:MOST_ROWS])
    signals, is_true = {name: it[kept] for name, it in every.signals.items()}, every.is_true[kept]
    # A wrong join does more harm the larger the groups are.
    harms = np.where(is_true, 1, np.exp(signals["fewer"] * 0.7))
    return _rows(signals, is_true, harms * weight / max(len(kept), 1))


def _rows(signals: Signals, is_true: np.ndarray, weights: np.ndarray) -> Examples:
    return Examples(signals, np.arange(len(weights)), is_true, weights, np.zeros(len(weights)))


def pair_counts(groups: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Pairs that are rightly in one group, that are in one group, and that show one landmark."""
    labellings = (groups * len(places) + places, groups, places)
    sizes = (np.unique(each, return_counts=True)[1] for each in labellings)
    return np.array([each @ (each - 1) // 2 for each in sizes])


def recorded(pile: Pile) -> list[Circumstances]:
    headers = (read_header(path.read_bytes()) for path in pile.paths)
    return [Circumstances(each.tags, each.taken_at, each.camera) for each in headers]


def print_tables(
    work: Path, fits: Mapping[str, Fitted], scorers: Mapping[str, dict[str, Scorer]]
) -> None:
    random = np.random.default_rng(1)

    def grouped(
        name: str, pile: Pile, tagged: bool = True, deep: bool = True, walked: bool = False
    ) -> np.ndarray:
        tags = made_up_walk(pile.places, random) if walked else recorded(pile) if tagged else None
        graph = graph_of(pile, fits[name], tags, deep)
        return group_photos(graph, scorers[name])

    def rows(way: str, kind: str, **options: bool) -> Iterator[Row]:
        def counts(name: str) -> np.ndarray:
            return sum(
                pair_counts(grouped(name, pile, **options), pile.places)
                for title, pile in kept_piles(work, name).items()
                if _kind(title) == kind
            )

        right, *totals = np.array([counts(name) for name in DISTINCT]).T
        for measure, total in zip(("precision", "recall"), totals, strict=True):
            shares = 100 * (right + 1e-9) / (total + 1e-9)
            yield f"{way}: {measure} %", *(f"{it:.1f}" for it in (*shares, shares.mean()))

    print_table(
        ["", *DISTINCT, "mean"],
        [
            *rows("whole set", "whole"),
            *rows("whole set, tags ignored", "whole", tagged=False),
            *rows("small piles", "small"),
            *rows("small piles, synthetic tags", "small", walked=True),
            *rows("whole set, --no-deep", "whole", deep=False),
        ],
    )

    def forty() -> Iterator[Row]:
        for title, pile in kept_piles(work, "notredame").items():
            for tagged in (True, False) if _kind(title) == "forty" else ():
                right, grouped_, same = pair_counts(
                    it := grouped("notredame", pile, tagged), pile.places
                )
                singles = np.count_nonzero(np.bincount(it) == 1)
                yield (
                    title,
                    tagged,
                    singles,
                    f"{100 * right / grouped_:.1f}",
                    f"{100 * right / same:.1f}",
                )

    print_table(["notredame", "Tags", "Left single", "Precision %", "Recall %"], forty())
