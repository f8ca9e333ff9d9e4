"""The papers' tables: each row's trial, what it is compared with, and the published figures."""

from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.papers.trials import Bag, Preset, Trial, words_with_ransac
from viewcone.shared.config import PAPER_2012, PAPER_2014, PhraseConfig

SIZES = (600, 1800, 5400)
BEST_SIZE = 1800  # the 2014 paper's choice, at which it compares everything else

SMALL_CODEBOOK = PhraseConfig(words=300)
# Encoding reads nothing else in which the presets differ, so hard rows share 2012's corpus.
ENCODINGS = {"hard": PAPER_2012, "soft": PAPER_2014}
METHODS = {
    "PhraseRank 2014": "phraserank",
    "PhraseRank 2012": "phraserank",
    "frequency": "frequency",
    "contextual BoW": "contextual",
    "graph-based": "graph_based",
    "random": "at_random",
}


@dataclass(frozen=True)
class Row:
    variant: str
    trial: Trial
    against: str | None = None  # a variant of the same table
    ntu: float | None = None  # the published percentage on NTU50Landmark, which we don't have
    oxford: float | None = None  # and on Oxford


def size() -> Iterator[Row]:
    """Table 1 of each paper."""

    def with_phrases(
        name: str, phrases: int, settings: PhraseConfig, *ntu: float | None
    ) -> list[Row]:
        words = f"{name} words"
        alone, both = (
            Bag(phrases, each, "phraserank", settings, settings) for each in (False, True)
        )
        return [
            Row(f"{name}/{phrases} phrases", alone, words, ntu[0]),
            Row(f"{name}/{phrases} both", both, words, ntu[1]),
        ]

    yield Row("300 words", Bag(0, encoding=SMALL_CODEBOOK), ntu=75.1)
    yield from with_phrases("300", 600, SMALL_CODEBOOK, 86.3, 88.8)
    yield Row("1200 words", Bag(0), ntu=85.4)
    for phrases in SIZES:
        published = (93.1, 95.3) if phrases == BEST_SIZE else (None, None)
        yield from with_phrases("1200", phrases, PAPER_2014, *published)
    yield Row("--method paper", Preset(), "1200 words", oxford=89.1)
    yield Row("2012: 1200 words", Bag(0, encoding=PAPER_2012), ntu=82.3)
    yield from with_phrases("2012: 1200", 1200, PAPER_2012, 87.3, 88.8)
    yield Row("--method paper-2012", Preset(PAPER_2012), "2012: 1200 words", oxford=81.8)


def selection() -> Iterator[Row]:
    """2014's Tables 2 and 6 and Fig. 9; 2012's Fig. 3 and Table 2."""
    published = {
        "PhraseRank 2014, hard, 1800": (89.3, None),
        "PhraseRank 2012, hard, 1800": (None, 81.8),
        "frequency, hard, 1800": (86.0, 72.3),
        "contextual BoW, hard, 1800": (87.1, 78.2),
        "graph-based, hard, 1800": (81.6, None),
        "PhraseRank 2014, soft, 1800": (93.1, 89.1),
        "frequency, soft, 1800": (None, 81.8),
        "contextual BoW, soft, 1800": (None, 83.6),
    }
    for encoding, phrases in [("hard", BEST_SIZE), *(("soft", each) for each in SIZES)]:
        for name, method in METHODS.items():
            chooser = PAPER_2012 if name.endswith("2012") else PAPER_2014
            trial = Bag(phrases, False, method, chooser, ENCODINGS[encoding])
            variant, first = (
                f"{each}, {encoding}, {phrases}" for each in (name, "PhraseRank 2014")
            )
            against = None if variant == first else first
            yield Row(variant, trial, against, *published.get(variant, ()))


def distance() -> Iterator[Row]:
    """2014's Table 3."""
    yield Row("the paper's", Bag(BEST_SIZE, encoding=ENCODINGS["hard"]), ntu=89.3)
    for name, method, published in [
        ("Euclidean", "by_euclidean", 84.8),
        ("KL", "by_kl", 86.5),
        ("symmetric KL", "by_symmetric_kl", 88.4),
        ("earth mover's", "by_earth_movers", 85.6),
    ]:
        trial = Bag(BEST_SIZE, selection=method, encoding=ENCODINGS["hard"])
        yield Row(name, trial, "the paper's", published)


def topic_weight() -> Iterator[Row]:
    """2014's Fig. 7."""
    for phrases in SIZES:
        yield Row(f"without λ, {phrases}", Bag(phrases, selection="unweighted_topics"))
        yield Row(f"with λ, {phrases}", Bag(phrases), f"without λ, {phrases}")


def encoding() -> Iterator[Row]:
    """2014's Fig. 8."""
    for phrases in SIZES:
        hard, soft = (89.3, 93.1) if phrases == BEST_SIZE else (None, None)
        yield Row(f"hard, {phrases}", Bag(phrases, encoding=ENCODINGS["hard"]), ntu=hard)
        yield Row(f"soft, {phrases}", Bag(phrases), f"hard, {phrases}", soft)


def verification() -> Iterator[Row]:
    """2014's Table 4."""
    yield Row("--method paper", Preset(), ntu=95.3, oxford=89.1)
    yield Row("words with RANSAC", words_with_ransac, "--method paper", 85.2)


def context() -> Iterator[Row]:
    """2014's Table 5."""
    yield Row("none", Preset(), ntu=95.3)
    yield Row("position", Preset(context="position"), "none")
    yield Row("position and heading", Preset(context="heading"), "none", 98.3)


TABLES = {
    "size": list(size()),
    "selection": list(selection()),
    "distance": list(distance()),
    "topic-weight": list(topic_weight()),
    "encoding": list(encoding()),
    "context": list(context()),
    "verification": list(verification()),
}
