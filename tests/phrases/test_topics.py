from itertools import islice

import numpy as np
import pytest

from viewcone.shared.phrases.topics import em_steps, fit_topics, fold_in, topic_weights


@pytest.mark.parametrize("seed", range(5))
def test_the_likelihood_never_falls(seed):
    counts = np.random.default_rng(seed).poisson(1, (12, 30))
    counts[0], counts[:, 0] = 0, 0
    likelihoods = [
        (counts * np.log(photo_topics @ topic_words)).sum()
        for photo_topics, topic_words in islice(em_steps(counts, 4, seed), 50)
    ]
    assert np.diff(likelihoods).min() > -1e-6
    assert likelihoods[-1] > likelihoods[0] + 10


def test_photos_with_no_word_in_common_get_a_topic_each():
    photo_topics, topic_words = fit_topics(np.array([[30, 10, 0, 0], [0, 0, 5, 5]]), 2, seed=0)
    order = photo_topics.argmax(axis=1)
    assert photo_topics[:, order] == pytest.approx(np.diag([0.8, 0.2]), abs=1e-6)
    expected = np.array([[0.75, 0.25, 0, 0], [0, 0, 0.5, 0.5]])
    assert topic_words[order] == pytest.approx(expected, abs=1e-6)


def test_a_new_photo_is_a_mixture_of_the_frozen_topics():
    topic_words = np.array([[0.5, 0.5, 0, 0], [0, 0, 0.5, 0.5]])
    mixtures = fold_in(np.array([[2, 1, 1, 0], [0, 0, 0, 0]]), topic_words)
    assert mixtures == pytest.approx(np.array([[0.75, 0.25], [0.5, 0.5]]))


def test_a_topic_weighs_less_the_more_photos_it_spreads_over():
    # Equally likely topics in 1, 2 and 4 photos: H is 0, 1 and 2 times its median.
    photo_topics = np.array([[4, 0, 0, 0], [2, 2, 0, 0], [1, 1, 1, 1]]).T / 12
    expected = np.exp([0, -0.5, -2]) / np.sqrt(2 * np.pi)
    assert topic_weights(photo_topics) == pytest.approx(expected)
