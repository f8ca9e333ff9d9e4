"""Baselines, distances and intervals on cases small enough to work by hand."""

import numpy as np
import pytest

from benchmarks.papers import baselines, distances
from benchmarks.papers.corpus import Corpus
from benchmarks.papers.results import paired, wilson
from viewcone.shared.config import PhraseConfig
from viewcone.shared.phrases.encoding import phrase_words
from viewcone.shared.phrases.words import PhotoWords

SETTINGS = PhraseConfig(paper=2012, words=4, soft_words=1)  # every pair is a candidate


def wording(words, pairs):
    return PhotoWords(np.array(words)[:, None], np.ones((len(words), 1)), np.array(pairs))


def photo(*phrases):
    return wording(np.ravel(phrases), np.arange(2 * len(phrases)).reshape(-1, 2))


def spelled(phrases):
    return list(zip(*(words.tolist() for words in phrase_words(phrases)), strict=True))


@pytest.fixture
def corpus():
    """Words 1 and 2 belong to the first landmark, 3 to the second, and 0 to both."""
    photos = [photo((0, 0), (0, 0), (0, 0), (1, 2), (1, 2), (0, 1)), photo(*[(0, 0)] * 5, (0, 3))]
    return Corpus(photos, np.arange(2), [], np.arange(2), SETTINGS, seed=0)


def test_lists_take_turns_and_a_shared_phrase_counts_once():
    lists = [np.array([7, 5, 3]), np.array([], np.int32), np.array([5, 9])]
    assert baselines.in_turns(lists, 3).tolist() == [7, 5, 9]
    assert baselines.in_turns(lists, 99).tolist() == [7, 5, 9, 3]


def test_frequency_prefers_what_is_common_here_and_rare_elsewhere(corpus):
    # 2/6 ln(1 + 2/1) = 0.37, then 3/6 ln(1 + 3/6) = 0.20, then 1/6 ln(1 + 1/1) = 0.12.
    assert spelled(baselines.frequency(corpus)[0]) == [(1, 2), (0, 0), (0, 1)]


def test_contextual_takes_common_neighbours_and_words_that_vote_alike(corpus):
    neighbours, alike = map(spelled, baselines.contextual(corpus))
    assert neighbours[:2] == [(0, 0), (1, 2)]
    assert alike == [(1, 2), (0, 3), (0, 1)]


def test_the_graph_puts_words_that_avoid_each_other_last(corpus):
    (edges,) = map(spelled, baselines.graph_based(corpus))
    assert set(edges[:2]) == {(1, 2), (0, 3)}
    assert edges[2:] == [(0, 1)]


@pytest.mark.parametrize(
    ("distance", "there", "back"),
    [
        (distances.euclidean, 0.4 * 2**0.5, 0.4 * 2**0.5),
        (distances.kl, 0.5108, 0.3681),
        (distances.mean_kl, 0.4394, 0.4394),
        (distances.earth_movers, 0.4, 0.4),
    ],
)
def test_distances_between_halves_and_nine_tenths(distance, there, back):
    joint = np.array([[5.0, 5], [9, 1], [1, 1]])
    expected = [[0, there, 0], [back, 0, back], [0, there, 0]]
    # Smoothing moves 1% of each distribution.
    assert distance(joint, np.array([3, 1])) == pytest.approx(np.array(expected), 0.04, 1e-3)


def test_wilsons_interval_for_49_of_55():
    assert wilson(49 / 55, 55) == pytest.approx((0.782, 0.949), abs=1e-3)


def test_seeds_that_disagree_widen_a_paired_interval():
    steady = np.tile(np.arange(400) < 40, (2, 1))
    unsteady = np.array([np.arange(400) < 80, np.zeros(400)])
    assert paired(steady) == pytest.approx((0.1, 0.07, 0.13), abs=0.005)
    assert paired(unsteady)[:2] == (0.1, 0)
