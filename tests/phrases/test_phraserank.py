import numpy as np
import pytest

from viewcone.shared.config import PAPER_2014
from viewcone.shared.phrases.encoding import phrase_ids
from viewcone.shared.phrases.phraserank import (
    Candidates,
    matrix_2012,
    matrix_2014,
    phrase_rank,
    power_iteration,
)


def candidates(inside, phrase_topics, word_topics):
    """Phrase i joins words 0 and i, and has the frequency 0.1 elsewhere."""
    count = len(inside)
    return Candidates(
        phrases=phrase_ids(np.zeros(count, int), np.arange(count)),
        inside=np.array(inside),
        outside=np.full(count, 0.1),
        phrase_topics=np.array(phrase_topics, float),
        word_topics=np.array(word_topics, float),
        topic_weights=np.ones(2),
    )


@pytest.mark.parametrize("seed", range(5))
def test_power_iteration_finds_the_leading_eigenvector(seed):
    matrix = np.random.default_rng(seed).random((20, 20)) ** 6
    values, vectors = np.linalg.eig(matrix)
    leading = vectors[:, values.real.argmax()].real
    assert power_iteration(matrix) == pytest.approx(leading / leading.sum(), abs=1e-4)


def test_the_2014_matrix_by_hand():
    def gap(joint, _):
        return np.abs(joint[:, :1] - joint[:, 0])

    # The median gaps are 1 between phrases and 2 between words, and θ is 1, 2, 3.
    given = candidates([0.1, 0.2, 0.3], [[0, 0], [1, 0], [2, 0]], [[0, 0], [2, 0], [4, 0]])
    gaps = np.array([[0, 1, 2], [1, 1, 1], [2, 1, 2]])
    expected = np.array([[1], [2], [3]]) * np.exp(-(gaps**2) / 2) / np.sqrt(2 * np.pi)
    assert matrix_2014(given, gap) == pytest.approx(expected)


def test_the_2012_matrix_by_hand():
    # The words are alike, so the phrases' similarity is 1.
    matrix = matrix_2012(candidates([0.1, 0.3], np.ones((2, 2)), np.ones((2, 2))))
    expected = np.array([[0.1 * np.log(2), 1], [1, 0.3 * np.log(4)]])
    assert matrix == pytest.approx(expected / expected.sum(axis=0))


def test_a_rare_phrase_like_the_others_outranks_a_frequent_one_that_stands_alone():
    # The paper's Fig. 3: the last phrase is background.
    topics = [[9, 1], [8, 1], [9, 2], [7, 1], [1, 9]]
    ranks = phrase_rank(candidates([0.1, 0.1, 0.1, 0.1, 0.3], topics, np.ones((5, 2))), PAPER_2014)
    assert ranks.argmin() == 4
