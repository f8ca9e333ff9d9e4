import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.special import kl_div
from scipy.stats import entropy

from viewcone.shared.phrases.similarity import (
    best_matching,
    gaussian_similarity,
    kl_factors,
    kl_to_mean,
    log_similarity,
    symmetric_kl,
    topic_votes,
)

JOINT = np.array([[0.6, 0.15], [0.05, 0.2]])  # P(x) is 0.75 and 0.25
FIRST, SECOND = topic_votes(JOINT)


def test_votes_are_the_smoothed_topic_shares():
    assert topic_votes(JOINT) == pytest.approx(np.array([[0.797, 0.203], [0.203, 0.797]]))


def test_with_equal_weights_it_is_plain_kl():
    left, right = kl_factors(JOINT, np.ones(2))
    assert left[0] @ right[1] == pytest.approx(entropy(FIRST, SECOND), abs=1e-6)


def test_both_directions_are_weighted_by_how_common_each_is():
    weights = np.array([0.1, 0.4])
    expected = 0.75 * kl_div(FIRST, SECOND) @ weights + 0.25 * kl_div(SECOND, FIRST) @ weights
    assert symmetric_kl(JOINT, weights)[0, 1] == pytest.approx(expected, abs=1e-6)


def test_the_2012_distance_of_equally_common_words_is_jensen_shannon():
    joint = np.array([[0.4, 0.1], [0.2, 0.3]])
    expected = jensenshannon(*topic_votes(joint)) ** 2
    assert kl_to_mean(joint, np.ones(2))[0, 1] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("distance", [symmetric_kl, kl_to_mean])
@pytest.mark.parametrize("seed", range(3))
def test_distances_are_symmetric_and_never_negative(distance, seed):
    random = np.random.default_rng(seed)
    joint = random.random((30, 5)) * random.integers(0, 2, (30, 5))
    distances = distance(joint, random.random(5) if distance is symmetric_kl else np.ones(5))
    assert distances == pytest.approx(distances.T, abs=1e-5)
    assert distances.diagonal() == pytest.approx(0, abs=1e-5)
    assert distances.min() > -1e-5


def test_the_better_of_the_two_word_orders_counts():
    positions = np.array([0, 10, 9, 2])
    word_distances = np.abs(positions[:, None] - positions)
    distances = best_matching(word_distances, np.array([0, 2]), np.array([1, 3]))
    assert distances.tolist() == [[0, 3], [3, 0]]


def test_similarities_by_hand():
    expected = np.exp([0, -0.5, -2]) / np.sqrt(2 * np.pi)
    assert gaussian_similarity(np.array([0.0, 50, 100])) == pytest.approx(expected)
    assert log_similarity(np.array([0.0, 1])) == pytest.approx([1, np.log(2)])
