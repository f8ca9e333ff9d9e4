"""What a photo's words can say with more geometry than the papers' pairs have."""

from collections import defaultdict
from itertools import combinations

import numpy as np

from viewcone.shared.features.local import Features
from viewcone.shared.phrases.encoding import phrase_ids
from viewcone.shared.phrases.settings import PhraseSettings
from viewcone.shared.phrases.wording import Wording


def pairs(wording: Wording, _: Features) -> np.ndarray:
    """(pairs,) the id of each phrase that the photo's nearest words make."""
    return phrase_ids(*wording.words[wording.pairs, 0].T).astype(np.int64)


def directed_pairs(wording: Wording, features: Features) -> np.ndarray:
    """The same, told apart by whether the greater word lies left, right, above or below."""
    by_word = np.argsort(wording.words[wording.pairs, 0], axis=1)
    lesser, greater = np.take_along_axis(wording.pairs, by_word, 1).T
    across, down = (features.points[greater] - features.points[lesser]).T
    quarters = np.round(np.arctan2(down, across) / (np.pi / 2)).astype(int) % 4
    return 4 * pairs(wording, features) + quarters


def triples(wording: Wording, _: Features) -> np.ndarray:
    """(triples,) ids of the unordered words of each keypoint with any two of its partners."""
    partners = defaultdict(list)
    for first, second in wording.pairs.tolist():
        partners[first].append(second)
        partners[second].append(first)
    distinct = {
        tuple(sorted((centre, *two)))
        for centre, around in partners.items()
        for two in combinations(around, 2)
    }
    words = wording.words[np.array(list(distinct), int).reshape(-1, 3), 0]
    return np.sort(words, axis=1) @ np.array([1 << 32, 1 << 16, 1])


def grid_frequencies(wording: Wording, features: Features, settings: PhraseSettings) -> np.ndarray:
    """(4 × words,) soft frequencies of the words in each quarter of the photo."""
    cells = (features.points >= features.frame / 2) @ [1, 2]
    bins = cells[:, None] * settings.words + wording.words
    counts = np.bincount(bins.ravel(), wording.weights.ravel(), 4 * settings.words)
    return counts / max(len(cells), 1)
