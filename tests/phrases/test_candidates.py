from math import log

import numpy as np
import pytest

from viewcone.shared.config import PAPER_2012, PAPER_2014
from viewcone.shared.phrases.candidates import find_candidates, likelihood_ratios
from viewcone.shared.phrases.encoding import phrase_ids, phrase_words
from viewcone.shared.phrases.words import PhotoWords


def candidates(word_pairs, settings):
    words = np.array(word_pairs, np.int16).reshape(-1, 1)
    wording = PhotoWords(words, np.ones(words.shape), np.arange(len(words)).reshape(-1, 2))
    return list(zip(*phrase_words(find_candidates([wording], settings)), strict=True))


def test_likelihood_ratios_by_hand():
    # 100 pairs of two equally common words: chance gives 25 (0, 0) and 50 (0, 1).
    phrases = phrase_ids(np.array([0, 0]), np.array([0, 1]))
    ratios = likelihood_ratios(phrases, np.array([40, 20]), ends=np.array([100, 100]))
    attraction = 2 * (40 * log(40 / 25) + 60 * log(60 / 75))
    avoidance = 2 * (20 * log(20 / 50) + 80 * log(80 / 50))
    assert ratios == pytest.approx([attraction, -avoidance])


def test_2014_drops_frequent_pairs_that_chance_explains_and_2012_keeps_them():
    pairs = [(0, 0)] * 25 + [(0, 1), (1, 0)] * 25 + [(1, 1)] * 25 + [(2, 3), (3, 2)] * 2
    assert candidates(pairs, PAPER_2014) == [(2, 3)]
    assert candidates(pairs, PAPER_2012) == [(0, 0), (0, 1), (1, 1), (2, 3)]
    assert candidates(pairs, PAPER_2012.model_copy(update={"max_candidates": 1})) == [(0, 1)]
