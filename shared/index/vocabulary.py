"""A large vocabulary in two levels, which serves a picture whichever way up it lies.

A descriptor is first turned to fit its nearest cell, and then given a word of that cell. A turned
picture thus gets the same words and signatures, and differs only in the turns that were needed.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from viewcone.shared.compiled import compiled
from viewcone.shared.config import VocabularyConfig
from viewcone.shared.features.codebook import k_means, learn_codebook, nearest_words, recentred
from viewcone.shared.features.local import Features, LocalExtractor, sample_descriptors
from viewcone.shared.index.hamming import BITS

_CELL_SAMPLE = 30_000
_CELL_ITERATIONS = 8
_GATHER = 0x8040201008040201  # a product with this has eight bytes' low bits in its top byte


@dataclass(frozen=True)
class Vocabulary:
    projection: np.ndarray  # (d, 128) float32: a rotation of the extractor's vectors
    cells: np.ndarray  # (cells, d) float32
    words: np.ndarray  # (words, 128) float32, projected, cell by cell
    cell_starts: np.ndarray  # (cells + 1,) int32: each cell's first word


@dataclass(frozen=True)
class Assignment:
    """The k nearest words of n descriptors, nearest first."""

    words: np.ndarray  # (n, k) uint16
    turns: np.ndarray  # (n, k) uint8: how far the descriptor is turned from the word
    signatures: np.ndarray  # (n, k, 2) uint64: the signs of its residual (Jégou et al., 2008)


def learn_vocabulary(
    photos: Iterable[Features], extractor: LocalExtractor, config: VocabularyConfig, seed: int
) -> Vocabulary:
    descriptors = sample_descriptors(photos, config.descriptors, seed)
    random = np.random.default_rng(seed)
    sample = extractor.vectors(descriptors[random.permutation(len(descriptors))])
    cells = _learn_cells(sample[:_CELL_SAMPLE], extractor, config.cells, seed)
    members, turns = (column[:, 0] for column in _nearest_cells(sample, extractor, cells, 1))
    sample = _turned_back(sample, extractor, turns)
    projection = _random_rotation(random, sample.shape[1])
    share = min(1 / config.descriptors_per_word, config.most_words / max(len(sample), 1))
    # Processors round a few descriptors differently, which may move one to another cell. A random
    # start would then change all that cell's words, so k-means starts from its first members.
    words = [
        k_means(group, np.resize(group, (max(1, int(len(group) * share)), BITS)))
        for group in (sample[members == cell] @ projection for cell in range(config.cells))
    ]
    starts = np.cumsum([0, *map(len, words)], dtype=np.int32)
    return Vocabulary(projection, cells, np.concatenate(words), starts)


def assign(
    descriptors: np.ndarray,
    extractor: LocalExtractor,
    vocabulary: Vocabulary,
    cells: int,
    words: int,
) -> Assignment:
    """The nearest `words` of each (n, d) descriptor, among those of its nearest `cells`."""
    vectors = extractor.vectors(descriptors)
    members, turns = map(np.ravel, _nearest_cells(vectors, extractor, vocabulary.cells, cells))
    upright = _turned_back(np.repeat(vectors, cells, axis=0), extractor, turns)
    projected = upright @ vocabulary.projection
    per_cell = -(-words // 2)
    ids, distances = _nearest_in_cell(projected, members, vocabulary, per_cell)
    shape = (len(vectors), cells * per_cell)
    best = np.argsort(distances.reshape(shape), axis=1, kind="stable")[:, :words]
    chosen = np.take_along_axis(ids.reshape(shape), best, axis=1)
    rows = np.arange(len(vectors))[:, None] * cells + best // per_cell
    signatures = _signs(projected, rows, vocabulary.words, chosen)
    return Assignment(chosen.astype(np.uint16), turns[rows].astype(np.uint8), signatures)


@compiled(nogil=True)
def _signs(
    vectors: np.ndarray, rows: np.ndarray, words: np.ndarray, chosen: np.ndarray
) -> np.ndarray:
    """(n, k, 2): `np.packbits(vectors[rows] > words[chosen])`, without copying either."""
    signs, above = np.empty((*rows.shape, 2), np.uint64), np.empty(BITS, np.uint8)
    packed, eights = signs.view(np.uint8), above.view(np.uint64)
    for feature in range(rows.shape[0]):
        for rank in range(rows.shape[1]):
            vector, word = vectors[rows[feature, rank]], words[chosen[feature, rank]]
            for bit in range(BITS):
                above[bit] = vector[bit] > word[bit]
            for byte in range(BITS // 8):
                packed[feature, rank, byte] = eights[byte] * np.uint64(_GATHER) >> np.uint64(56)
    return signs


def _learn_cells(
    sample: np.ndarray, extractor: LocalExtractor, count: int, seed: int
) -> np.ndarray:
    cells = learn_codebook(sample[: count * 8], count, seed)
    for _ in range(_CELL_ITERATIONS):
        members, turns = _nearest_cells(sample, extractor, cells, 1)
        cells = recentred(cells, _turned_back(sample, extractor, turns[:, 0]), members[:, 0])
    return cells


def _random_rotation(random: np.random.Generator, dimensions: int) -> np.ndarray:
    """Spreads a residual over all of a signature's bits, so that every sign says as much."""
    rotation, _ = np.linalg.qr(random.normal(size=[max(dimensions, BITS)] * 2))
    return rotation[:dimensions, :BITS].astype(np.float32)


def _nearest_cells(
    vectors: np.ndarray, extractor: LocalExtractor, cells: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """(n, count) cells, and the turns at which each fits."""
    every_way = np.concatenate([extractor.turned(cells, turns) for turns in range(extractor.turns)])
    turns, members = np.divmod(nearest_words(vectors, every_way, count)[0], len(cells))
    return members, turns


def _turned_back(vectors: np.ndarray, extractor: LocalExtractor, turns: np.ndarray) -> np.ndarray:
    result = vectors.copy()
    for turn in range(1, extractor.turns):
        result[turns == turn] = extractor.turned(vectors[turns == turn], -turn)
    return result


def _nearest_in_cell(
    projected: np.ndarray, members: np.ndarray, vocabulary: Vocabulary, count: int
) -> tuple[np.ndarray, np.ndarray]:
    ids = np.zeros((len(projected), count), np.int32)
    distances = np.full((len(projected), count), np.inf, np.float32)
    for cell in np.unique(members):
        rows = np.flatnonzero(members == cell)
        start, end = vocabulary.cell_starts[cell : cell + 2]
        found, squared = nearest_words(projected[rows], vocabulary.words[start:end], count)
        ids[rows] = start + found[:, :1]  # a cell with too few words repeats its nearest
        ids[rows, : found.shape[1]] = start + found
        distances[rows, : found.shape[1]] = squared
    return ids, distances
