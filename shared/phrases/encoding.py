"""Soft histograms of words and of phrases (section 3.2, eqs. 16 and 17).

A phrase is an unordered pair of words (m ≤ n), and its id is m · 2¹⁶ + n.
"""

from collections.abc import Sequence

import numpy as np

from viewcone.shared.phrases.words import PhotoWords


def phrase_ids(first_words: np.ndarray, second_words: np.ndarray) -> np.ndarray:
    smaller = np.minimum(first_words, second_words).astype(np.int32)
    return smaller << 16 | np.maximum(first_words, second_words)


def phrase_words(phrases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return phrases >> 16, phrases & 0xFFFF


def word_counts(photos: Sequence[PhotoWords], words: int) -> np.ndarray:
    """(photos, words) float32 soft counts."""
    counts = [np.bincount(each.words.ravel(), each.weights.ravel(), words) for each in photos]
    return np.array(counts, np.float32).reshape(-1, words)


def pair_votes(photo: PhotoWords) -> tuple[np.ndarray, np.ndarray]:
    """The phrases that each keypoint pair may be, and h(p) for each: both (pairs, soft_words²).

    h(p) = max(min(c₁(m), c₂(n)), min(c₁(n), c₂(m))). Where both orders occur, the lesser gets 0.
    """
    first, second = photo.pairs.T
    weights = photo.weights.astype(np.float32)
    shape = len(first), photo.words.shape[1] ** 2
    phrases = phrase_ids(photo.words[first, :, None], photo.words[second, None, :])
    votes = np.minimum(weights[first, :, None], weights[second, None, :])
    phrases, votes = phrases.reshape(shape), votes.reshape(shape)

    order = np.argsort(phrases + votes.astype(float) / 2, axis=1)  # by phrase, then by vote
    phrases, votes = np.take_along_axis(phrases, order, 1), np.take_along_axis(votes, order, 1)
    votes[:, :-1][phrases[:, :-1] == phrases[:, 1:]] = 0
    return phrases, votes


def phrase_histogram(photo: PhotoWords) -> tuple[np.ndarray, np.ndarray]:
    """Every phrase in a photo, sorted, and its float32 soft count."""
    phrases, votes = pair_votes(photo)
    distinct, bins = np.unique(phrases.ravel(), return_inverse=True)
    return distinct, np.bincount(bins, votes.ravel()).astype(np.float32)


def encode(photos: Sequence[PhotoWords], phrases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(photos, phrases) soft counts of the given phrases, and (photos,) those of all phrases."""
    counts = np.zeros((len(photos), len(phrases)), np.float32)
    totals = np.zeros(len(photos), np.float32)
    for row, photo in enumerate(photos):
        present, histogram = phrase_histogram(photo)
        found, bins = look_up(phrases, present)
        counts[row, found], totals[row] = histogram[bins], histogram.sum()
    return counts, totals


def look_up(wanted: np.ndarray, ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Indices into both arrays of every match. `ordered` is sorted and may hold repeats."""
    starts = np.searchsorted(ordered, wanted)
    lengths = np.searchsorted(ordered, wanted, side="right") - starts
    found = np.repeat(np.arange(len(wanted)), lengths)
    return found, np.arange(len(found)) + (starts + lengths - np.cumsum(lengths))[found]


def frequencies(counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Each row of counts over its total. An empty photo stays all zero."""
    return counts / np.maximum(totals, 1e-6)[:, None]
