import numpy as np
import pytest

from viewcone.shared.phrases.encoding import (
    encode,
    look_up,
    phrase_histogram,
    phrase_ids,
    phrase_words,
    word_counts,
)
from viewcone.shared.phrases.words import PhotoWords, neighbour_pairs, soft_assignment


def one_pair(first, second):
    """Two neighbouring keypoints, each given as {word: weight}."""
    return PhotoWords(
        words=np.array([list(first), list(second)], np.int16),
        weights=np.array([list(first.values()), list(second.values())], np.float16),
        pairs=np.array([[0, 1]]),
    )


def histogram(wording):
    phrases, counts = phrase_histogram(wording)
    return dict(zip(zip(*phrase_words(phrases), strict=True), counts, strict=True))


def test_each_keypoint_reaches_as_far_as_its_own_radius_and_pairs_count_once():
    points = np.array([[0, 0], [1, 0], [5, 0], [50, 0]])
    pairs = neighbour_pairs(points, np.array([2, 2, 4.5, 2]), neighbours=3)
    assert pairs.tolist() == [[0, 1], [1, 2]]


def test_only_the_nearest_neighbours_are_paired():
    points = np.array([[0, 0], [1, 0], [2, 0], [3, 0], [4, 0]])
    pairs = neighbour_pairs(points, np.array([10, 0, 0, 0, 0]), neighbours=3)
    assert pairs.tolist() == [[0, 1], [0, 2], [0, 3]]


def test_keypoints_in_one_spot_pair_with_each_other_and_never_with_themselves():
    assert neighbour_pairs(np.zeros((2, 2)), np.ones(2), neighbours=3).tolist() == [[0, 1]]


def test_soft_assignment_by_hand():
    weights = soft_assignment(np.array([[0.1, 0.1 + 0.02 * np.log(3)]]), bandwidth=0.02)
    assert weights[0] == pytest.approx([0.75, 0.25])


def test_a_phrase_is_unordered_and_keeps_its_words():
    low, high = np.array([3], np.int16), np.array([32_766], np.int16)
    assert phrase_ids(low, high) == phrase_ids(high, low)
    assert phrase_words(phrase_ids(high, low)) == (3, 32_766)


def test_a_pair_gives_each_phrase_its_weaker_word_in_the_better_order():
    wording = one_pair({1: 0.75, 2: 0.25}, {2: 0.625, 1: 0.375})
    # (1, 2) is max(min(0.75, 0.625), min(0.25, 0.375)), not their sum.
    assert histogram(wording) == {(1, 1): 0.375, (1, 2): 0.625, (2, 2): 0.25}
    assert word_counts([wording], 4).tolist() == [[0, 1.125, 0.875, 0]]


def test_encoding_follows_the_dictionary_but_totals_all_phrases():
    wording = one_pair({1: 0.75, 2: 0.25}, {2: 0.625, 1: 0.375})
    counts, totals = encode([wording], phrase_ids(np.array([2, 0, 1]), np.array([2, 3, 1])))
    assert counts.tolist() == [[0.25, 0, 0.375]]
    assert totals.tolist() == [1.25]


def test_soft_encoding_tends_to_hard_as_the_bandwidth_shrinks():
    random = np.random.default_rng(0)
    words = random.random((40, 8)).argsort(axis=1)[:, :3]
    distances = random.uniform(0.01, 0.05, (40, 3)).cumsum(axis=1)
    pairs = np.arange(40).reshape(-1, 2)
    phrases = np.unique(phrase_ids(*np.indices((8, 8))))
    hard, _ = encode([PhotoWords(words[:, :1], np.ones((40, 1)), pairs)], phrases)
    gaps = []
    for bandwidth in (0.1, 0.01, 0.003, 0.0005):
        soft, _ = encode([PhotoWords(words, soft_assignment(distances, bandwidth), pairs)], phrases)
        gaps.append(np.abs(soft - hard).sum())
    assert gaps == sorted(gaps, reverse=True)
    assert gaps[0] > 10
    assert gaps[-1] < 1e-5


def test_look_up_finds_every_repeat():
    found, entries = look_up(np.array([7, 4, 2, 9]), np.array([2, 2, 5, 7, 7, 7]))
    assert (found.tolist(), entries.tolist()) == ([0, 0, 0, 2, 2], [3, 4, 5, 0, 1])
