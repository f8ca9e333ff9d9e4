"""A large vocabulary in two levels, which serves a picture whichever way up it lies.

A descriptor is first turned to fit its nearest cell, and then given a word of that cell. A turned
picture thus gets the same words and signatures, and differs only in the turns that were needed.
"""

from dataclasses import dataclass

import numpy as np

from viewcone.shared.features.codebook import learn_codebook, nearest_words, recentred
from viewcone.shared.features.local import DESCRIPTOR_LENGTH, root_sift
from viewcone.shared.features.turns import TURNS, turned_descriptors

SAMPLE_SIZE = 200_000  # descriptors worth learning from

_CELLS = 32
_CELL_SAMPLE = 30_000
_CELL_ITERATIONS = 8
_MOST_WORDS = 8192
_DESCRIPTORS_PER_WORD = 16


@dataclass(frozen=True)
class Vocabulary:
    projection: np.ndarray  # (128, 128) float32: a rotation of RootSIFT's space
    cells: np.ndarray  # (cells, 128) float32, in RootSIFT's space
    words: np.ndarray  # (words, 128) float32, projected, cell by cell
    cell_starts: np.ndarray  # (cells + 1,) int32: each cell's first word


@dataclass(frozen=True)
class Assignment:
    """The k nearest words of n descriptors, nearest first."""

    words: np.ndarray  # (n, k) uint16
    turns: np.ndarray  # (n, k) uint8: how far the descriptor is turned from the word
    signatures: np.ndarray  # (n, k, 2) uint64: the signs of its residual (Jégou et al., 2008)


def learn_vocabulary(descriptors: np.ndarray, seed: int) -> Vocabulary:
    """Learn from a sample of (n, 128) uint8 descriptors, which may be empty."""
    random = np.random.default_rng(seed)
    sample = root_sift(descriptors[random.permutation(len(descriptors))[:SAMPLE_SIZE]])
    cells = _learn_cells(sample[:_CELL_SAMPLE], seed)
    members, turns = (column[:, 0] for column in _nearest_cells(sample, cells, 1))
    sample = _turned_back(sample, turns)
    projection = _random_rotation(random)
    share = min(1 / _DESCRIPTORS_PER_WORD, _MOST_WORDS / max(len(sample), 1))
    words = [
        learn_codebook(group @ projection, max(1, int(len(group) * share)), seed)
        for group in (sample[members == cell] for cell in range(_CELLS))
    ]
    starts = np.cumsum([0, *map(len, words)], dtype=np.int32)
    return Vocabulary(projection, cells, np.concatenate(words), starts)


def assign(descriptors: np.ndarray, vocabulary: Vocabulary, cells: int, words: int) -> Assignment:
    """The nearest `words` of each (n, 128) uint8 descriptor, among those of its nearest `cells`."""
    rooted = root_sift(descriptors)
    members, turns = (column.ravel() for column in _nearest_cells(rooted, vocabulary.cells, cells))
    projected = _turned_back(np.repeat(rooted, cells, axis=0), turns) @ vocabulary.projection
    per_cell = -(-words // 2)
    ids, distances = _nearest_in_cell(projected, members, vocabulary, per_cell)
    shape = (len(rooted), cells * per_cell)
    best = np.argsort(distances.reshape(shape), axis=1, kind="stable")[:, :words]
    chosen = np.take_along_axis(ids.reshape(shape), best, axis=1)
    rows = np.arange(len(rooted))[:, None] * cells + best // per_cell
    signs = np.packbits(projected[rows] > vocabulary.words[chosen], axis=2)
    return Assignment(chosen.astype(np.uint16), turns[rows].astype(np.uint8), signs.view(np.uint64))


def _learn_cells(sample: np.ndarray, seed: int) -> np.ndarray:
    cells = learn_codebook(sample[: _CELLS * 8], _CELLS, seed)
    for _ in range(_CELL_ITERATIONS):
        members, turns = _nearest_cells(sample, cells, 1)
        cells = recentred(cells, _turned_back(sample, turns[:, 0]), members[:, 0])
    return cells


def _random_rotation(random: np.random.Generator) -> np.ndarray:
    """Spreads a residual over all dimensions, so that every sign says as much."""
    rotation, _ = np.linalg.qr(random.normal(size=(DESCRIPTOR_LENGTH, DESCRIPTOR_LENGTH)))
    return rotation.astype(np.float32)


def _nearest_cells(
    rooted: np.ndarray, cells: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """(n, count) cells, and the turns at which each fits."""
    every_way = np.concatenate([turned_descriptors(cells, turns) for turns in range(TURNS)])
    turns, members = np.divmod(nearest_words(rooted, every_way, count)[0], len(cells))
    return members, turns


def _turned_back(rooted: np.ndarray, turns: np.ndarray) -> np.ndarray:
    result = rooted.copy()
    for turn in range(1, TURNS):
        result[turns == turn] = turned_descriptors(rooted[turns == turn], -turn)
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
