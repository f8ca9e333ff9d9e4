"""Ways to choose phrases. docs/experiments.md says how each of the papers' sketches was read."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from benchmarks.papers import distances
from benchmarks.papers.corpus import Corpus
from viewcone.shared.phrases.encoding import phrase_words
from viewcone.shared.phrases.phraserank import Candidates, matrix_2014, phrase_rank, power_iteration
from viewcone.shared.phrases.similarity import Distance

# Lists of phrase ids, each best first, that take turns to fill a dictionary.
Selection = Callable[[Corpus], list[np.ndarray]]


def in_turns(lists: Iterable[np.ndarray], size: int) -> np.ndarray:
    """The first `size` distinct phrases when each list in turn gives its next."""
    phrases, turns = np.hstack([[each, np.arange(len(each))] for each in lists])
    ordered = phrases[np.argsort(turns, kind="stable")]
    return ordered[np.sort(np.unique(ordered, return_index=True)[1])][:size]


def phraserank(corpus: Corpus) -> list[np.ndarray]:
    """That of the paper which the corpus's settings name."""
    return _each_landmark(corpus, lambda each: phrase_rank(each, corpus.settings))


def unweighted_topics(corpus: Corpus) -> list[np.ndarray]:
    alike = np.ones_like(corpus.background.topic_weights)
    return _each_landmark(
        corpus, lambda each: phrase_rank(replace(each, topic_weights=alike), corpus.settings)
    )


def frequency(corpus: Corpus) -> list[np.ndarray]:
    """P ln(1 + P/P̄), which the 2012 paper puts on its diagonal, with no similarities."""
    return _each_landmark(corpus, lambda each: each.inside * np.log1p(each.inside / each.outside))


def at_random(corpus: Corpus) -> list[np.ndarray]:
    random = np.random.default_rng(corpus.seed)
    return _each_landmark(corpus, lambda each: random.random(len(each.phrases)))


def contextual(corpus: Corpus) -> list[np.ndarray]:
    """For all landmarks at once: frequent neighbours, and words that vote for the same ones."""
    pool = _pooled(corpus)
    commonness = corpus.by_landmark(corpus.phrase_frequencies(pool)).sum(axis=1)
    votes = corpus.by_landmark(corpus.word_frequencies)
    gaps = distances.mean_kl(votes, np.empty(0))[phrase_words(pool)]
    return [_best_first(pool, commonness), _best_first(*_of_two_words(pool, -gaps))]


def graph_based(corpus: Corpus) -> list[np.ndarray]:
    """For all landmarks at once: the edges that join the words most correlated over photos."""
    pool, shares = _pooled(corpus), corpus.word_frequencies[: len(corpus.train)]
    centred = shares - shares.mean(axis=0)
    centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-9)
    return [_best_first(*_of_two_words(pool, (centred.T @ centred)[phrase_words(pool)]))]


def by_euclidean(corpus: Corpus) -> list[np.ndarray]:
    return _over_landmarks(corpus, distances.euclidean)


def by_kl(corpus: Corpus) -> list[np.ndarray]:
    return _over_landmarks(corpus, distances.kl)


def by_symmetric_kl(corpus: Corpus) -> list[np.ndarray]:
    return _over_landmarks(corpus, distances.mean_kl)


def by_earth_movers(corpus: Corpus) -> list[np.ndarray]:
    return _over_landmarks(corpus, distances.earth_movers)


def _over_landmarks(corpus: Corpus, distance: Distance) -> list[np.ndarray]:
    """PhraseRank with landmarks in the place of latent topics."""
    words = corpus.by_landmark(corpus.word_frequencies)

    def ranks(candidates: Candidates) -> np.ndarray:
        phrases = corpus.by_landmark(corpus.phrase_frequencies(candidates.phrases))
        observed = replace(candidates, phrase_topics=phrases, word_topics=words)
        return power_iteration(matrix_2014(observed, distance))

    return _each_landmark(corpus, ranks)


def _each_landmark(corpus: Corpus, ranks: Callable[[Candidates], np.ndarray]) -> list[np.ndarray]:
    return [
        _best_first(each.phrases, ranks(each)) if len(each.phrases) else each.phrases
        for each in corpus.candidates
    ]


def _pooled(corpus: Corpus) -> np.ndarray:
    return np.unique(np.concatenate([each.phrases for each in corpus.candidates]))


def _of_two_words(phrases: np.ndarray, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Without a word beside itself, which any appearance of words would put first."""
    different = np.not_equal(*phrase_words(phrases))
    return phrases[different], ranks[different]


def _best_first(phrases: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    return phrases[np.argsort(-ranks, kind="stable")]
