"""A selective match kernel between a query and every reference photo (Tolias et al., 2013).

Features that share a word add (1 − hamming / 64)³. Bursts are damped as by Jégou et al. (2009),
within a photo and between photos. The latter does idf's work from the photos now present, so
nothing here is learnt or grows stale.
"""

from collections.abc import Sequence

import numpy as np

from viewcone.shared.compiled import compiled
from viewcone.shared.config import SearchConfig
from viewcone.shared.features.turns import TURNS
from viewcone.shared.index.hamming import BITS, hamming
from viewcone.shared.index.rows import QueryFeatures, Rows

_FULL_WEIGHT = 255


class InvertedFile:
    """Every reference feature, listed under its word. It takes 21 bytes a feature."""

    def __init__(self, photos: Sequence[Rows], word_count: int, config: SearchConfig) -> None:
        closeness = 1 - np.arange(config.farthest_bits + 1) / (BITS / 2)
        self._selectivity = (closeness**config.selectivity).astype(np.float32)  # by distance
        self._searched_words = config.searched_words
        counts = np.zeros(word_count + 1, np.int64)
        for rows in photos:
            counts[1:] += np.bincount(rows.words, minlength=word_count)
        self._starts = np.cumsum(counts)
        self._slots = np.empty(self._starts[-1], np.int32)  # photo × 4 + turn
        self._signatures = np.empty((self._starts[-1], 2), np.uint64)
        self._weights = np.empty(self._starts[-1], np.uint8)
        ends, lists = self._starts.copy(), (self._slots, self._signatures, self._weights)
        masses = [
            _append(photo, rows.words, rows.turns, rows.signatures, ends, *lists)
            for photo, rows in enumerate(photos)
        ]
        self._norms = _FULL_WEIGHT * np.sqrt(np.maximum(masses, config.least_features))

    def scores(self, query: QueryFeatures, allowed: np.ndarray) -> np.ndarray:
        """(photos, 4): each photo's score after 0 to 3 turns; 0 outside the (photos,) mask."""
        votes = _vote(
            query.words,
            query.turns,
            query.signatures,
            allowed,
            self._searched_words,
            self._selectivity,
            self._starts,
            self._slots,
            self._signatures,
            self._weights,
        )
        return votes.reshape(-1, TURNS) / self._norms[:, None]


@compiled()
def _append(
    photo: int,
    words: np.ndarray,
    turns: np.ndarray,
    signatures: np.ndarray,
    ends: np.ndarray,
    all_slots: np.ndarray,
    all_signatures: np.ndarray,
    all_weights: np.ndarray,
) -> float:
    """Add a photo's features to their words' lists, and return the sum of their weights."""
    repeats = np.zeros((len(ends), TURNS), np.uint16)
    for feature in range(len(words)):
        repeats[words[feature], turns[feature]] += 1
    mass = 0.0
    for feature in range(len(words)):
        entry = ends[words[feature]]
        ends[words[feature]] += 1
        weight = repeats[words[feature], turns[feature]] ** -0.5
        all_slots[entry] = photo * TURNS + turns[feature]
        all_signatures[entry, 0] = signatures[feature, 0]
        all_signatures[entry, 1] = signatures[feature, 1]
        all_weights[entry] = weight * _FULL_WEIGHT
        mass += weight
    return mass


@compiled(nogil=True)
def _vote(
    words: np.ndarray,
    turns: np.ndarray,
    signatures: np.ndarray,
    allowed: np.ndarray,
    searched_words: int,
    selectivity: np.ndarray,
    starts: np.ndarray,
    all_slots: np.ndarray,
    all_signatures: np.ndarray,
    all_weights: np.ndarray,
) -> np.ndarray:
    votes = np.zeros(len(allowed) * TURNS)
    best = np.zeros(len(votes), np.float32)  # of the feature at hand, in each photo and turn
    touched = np.zeros(len(votes), np.int64)
    for feature in range(len(words)):
        count, total = 0, 0.0
        for rank in range(min(searched_words, words.shape[1])):
            word, turn = words[feature, rank], turns[feature, rank]
            low, high = signatures[feature, rank, 0], signatures[feature, rank, 1]
            for entry in range(np.uint64(starts[word]), np.uint64(starts[word + 1])):
                distance = hamming(low, high, all_signatures, entry)
                if distance >= len(selectivity) or not allowed[all_slots[entry] // TURNS]:
                    continue
                slot = all_slots[entry] // TURNS * TURNS + (turn - all_slots[entry]) % TURNS
                similarity = selectivity[distance] * np.float32(all_weights[entry])
                if similarity > best[slot]:
                    if best[slot] == 0:
                        touched[count] = slot
                        count += 1
                    total += similarity - best[slot]
                    best[slot] = similarity
        for slot in touched[:count]:
            votes[slot] += best[slot] * np.sqrt(best[slot] / total)
            best[slot] = 0
    return votes
