"""A selective match kernel between a query and reference photos (Tolias et al., 2013).

Features that share a word add (1 − hamming / 64)³. Bursts are damped as by Jégou et al. (2009),
within a photo and between photos. The latter does idf's work from the photos at hand, so nothing
here is learnt or grows stale.

It is the query that is listed by word. So any few photos can be scored where they lie.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from viewcone.shared.compiled import compiled
from viewcone.shared.features.turns import TURNS
from viewcone.shared.index.hamming import BITS, hamming
from viewcone.shared.index.rows import QueryFeatures

FULL_WEIGHT = 255


class Probes(NamedTuple):
    """A query's features, listed under each word that they are sought in."""

    starts: np.ndarray  # (words + 1,) int32
    features: np.ndarray  # (n,) int32
    turns: np.ndarray  # (n,) uint8
    signatures: np.ndarray  # (n, 2) uint64


class Hits(NamedTuple):
    """How alike query features are to their best partners in photos."""

    features: np.ndarray  # (m,) int32
    slots: np.ndarray  # (m,) int32: photo × 4 + turn
    similarities: np.ndarray  # (m,) float32


def probes_of(query: QueryFeatures, words_each: int, word_count: int) -> Probes:
    words = query.words[:, :words_each]
    features, ranks = np.divmod(np.argsort(words.ravel(), kind="stable"), words.shape[1])
    starts = np.zeros(word_count + 1, np.int32)
    np.cumsum(np.bincount(words.ravel(), minlength=word_count), out=starts[1:])
    turns, signatures = query.turns[features, ranks], query.signatures[features, ranks]
    return Probes(starts, features.astype(np.int32), turns, signatures)


def similarities(farthest_bits: int, selectivity: int) -> np.ndarray:
    """The similarity at each Hamming distance up to `farthest_bits`."""
    return ((1 - np.arange(farthest_bits + 1) / (BITS / 2)) ** selectivity).astype(np.float32)


def burst_weights(words: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """(n,) for one photo's features: those that it repeats count less."""
    kinds = words.astype(np.int32) * TURNS + turns
    return np.bincount(kinds)[kinds] ** -0.5


def votes_of(hits: Sequence[Hits], query_features: int, photos: int) -> np.ndarray:
    """(photos, 4) after 0 to 3 turns. A query feature that matches everywhere says little."""
    totals, votes = np.zeros(query_features), np.zeros(photos * TURNS)
    for some in hits:
        _add_totals(some.features, some.similarities, totals)
    for some in hits:
        _add_votes(*some, totals, votes)
    return votes.reshape(-1, TURNS)


@compiled(nogil=True)
def scan(
    probes: Probes,
    query_features: int,
    similarity_at: np.ndarray,
    photos: np.ndarray,
    spans: np.ndarray,
    words: np.ndarray,
    turns: np.ndarray,
    signatures: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`Hits` in the photos that have these numbers, and these (n, 2) spans of rows."""
    starts, probe_features, probe_turns, probe_signatures = probes
    best = np.zeros(query_features * TURNS, np.float32)  # in the photo at hand
    touched = np.empty(len(best) + 1, np.int32)
    pairs = np.empty(1 << 12, np.int64)  # a row in the upper half, and a probe in the lower
    features, slots = np.empty(1 << 14, np.int32), np.empty(1 << 14, np.int32)
    found, count = np.empty(1 << 14, np.float32), 0
    for at in range(len(photos)):
        row, end, fresh = spans[at, 0], spans[at, 1], 0
        while row < end:
            listed, row, pairs = _pairs(starts, words, row, end, pairs)
            close = 0
            for each in range(listed):
                pair = pairs[each]
                ours, theirs = np.uint64(pair & 0xFFFFFFFF), np.uint64(pair >> 32)
                low, high = signatures[theirs, 0], signatures[theirs, 1]
                pairs[close] = pair
                close += hamming(low, high, probe_signatures, ours) < len(similarity_at)
            for pair in pairs[:close]:
                ours, theirs = np.uint64(pair & 0xFFFFFFFF), np.uint64(pair >> 32)
                low, high = signatures[theirs, 0], signatures[theirs, 1]
                similarity = similarity_at[hamming(low, high, probe_signatures, ours)]
                turn = (np.int64(probe_turns[ours]) - np.int64(turns[theirs])) & (TURNS - 1)
                cell = probe_features[ours] * TURNS + turn
                touched[fresh] = cell
                fresh += best[cell] == 0
                best[cell] = max(best[cell], similarity * np.float32(weights[theirs]))
        while count + fresh > len(found):
            features, slots, found = doubled(features), doubled(slots), doubled(found)
        for cell in touched[:fresh]:
            features[count], slots[count] = cell // TURNS, photos[at] * TURNS + cell % TURNS
            found[count], best[cell] = best[cell], 0
            count += 1
    return features[:count], slots[:count], found[:count]


@compiled(nogil=True)
def _pairs(
    starts: np.ndarray, words: np.ndarray, row: int, end: int, pairs: np.ndarray
) -> tuple[int, int, np.ndarray]:
    """List rows with the probes of their words, while there is room: how many, and the next row."""
    listed = 0
    while row < end:
        word = np.uint64(words[np.uint64(row)])
        first, probes = starts[word], starts[word + np.uint64(1)] - starts[word]
        if listed + probes + 4 > len(pairs):
            return listed, row, pairs if listed else doubled(pairs)
        # Four are written whatever their number: a branch here would cost more than all the rest.
        for probe in range(4):
            pairs[np.uint64(listed + probe)] = (row << 32) + first + probe
        for probe in range(4, probes):
            pairs[np.uint64(listed + probe)] = (row << 32) + first + probe
        listed, row = listed + probes, row + 1
    return listed, row, pairs


@compiled()
def doubled(array: np.ndarray) -> np.ndarray:
    return np.concatenate((array, array))


@compiled(nogil=True)
def _add_totals(features: np.ndarray, found: np.ndarray, totals: np.ndarray) -> None:
    for hit in range(len(found)):
        totals[features[hit]] += found[hit]


@compiled(nogil=True)
def _add_votes(
    features: np.ndarray,
    slots: np.ndarray,
    found: np.ndarray,
    totals: np.ndarray,
    votes: np.ndarray,
) -> None:
    for hit in range(len(found)):
        votes[slots[hit]] += found[hit] * np.sqrt(found[hit] / totals[features[hit]])
