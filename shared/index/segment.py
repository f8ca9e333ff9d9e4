"""Some reference photos, column by column: one immutable file, which processes map and share."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from viewcone.shared.features.embedding import Embedding
from viewcone.shared.index.inverted_file import InvertedFile, invert
from viewcone.shared.index.kernel import FULL_WEIGHT, burst_weights
from viewcone.shared.index.rows import NO_ROWS, Rows
from viewcone.shared.tensors import flattened, ids_as_rows

_EMPTY_SLOT = "0" * 32


class IndexedPhoto(NamedTuple):
    rows: Rows = NO_ROWS  # strongest first
    embedding: Embedding | None = None


@dataclass(frozen=True)
class Segment:
    photos: np.ndarray  # (n, 16) uint8: their ids. An erased one keeps its slot, and nothing else
    frames: np.ndarray  # (n, 2) int32
    masses: np.ndarray  # (n,) float64: the sum of each one's weights
    starts: np.ndarray  # (n + 1,) int64: each one's first row in the next five
    words: np.ndarray
    turns: np.ndarray
    signatures: np.ndarray
    geometry: np.ndarray
    weights: np.ndarray  # uint8
    vectors: np.ndarray  # (n, d) float32. Without learned features, d is 0
    grids: np.ndarray  # (n, 3) int64: rows, columns, and the first row in `patches`
    patches: np.ndarray  # (p, k) uint64
    first_stage: InvertedFile

    def __post_init__(self) -> None:
        # As when it is mapped, so that numba compiles its loops once.
        for array in flattened(self).values():
            array.flags.writeable = False

    def rows(self, slot: int) -> Rows:
        own = slice(self.starts[slot], self.starts[slot + 1])
        columns = self.words, self.turns, self.signatures, self.geometry
        words, turns, signatures, geometry = (column[own] for column in columns)
        return Rows(words, turns, signatures, geometry, self.frames[slot])

    def embedding(self, slot: int) -> Embedding:
        rows, columns, first = self.grids[slot]
        patches = self.patches[first : first + rows * columns]
        return Embedding(self.vectors[slot], patches.reshape(rows, columns, patches.shape[1]))

    def without(self, erased: Collection[str]) -> "Segment":
        ids = [
            _EMPTY_SLOT if (id_ := row.tobytes().hex()) in erased else id_ for row in self.photos
        ]
        gone = [slot for slot, id_ in enumerate(ids) if id_ == _EMPTY_SLOT]
        kept = {
            id_: IndexedPhoto(self.rows(slot), self.embedding(slot))
            for slot, id_ in enumerate(ids)
            if id_ != _EMPTY_SLOT
        }
        return replace(build_segment(ids, kept, 0, 0), first_stage=self.first_stage.without(gone))


def build_segment(
    ids: Sequence[str], indexed: Mapping[str, IndexedPhoto], word_count: int, strongest: int
) -> Segment:
    """A photo that is not `indexed` gets an empty slot. The first stage has `strongest` of each."""
    photos = [indexed.get(id_, IndexedPhoto()) for id_ in ids]
    rows = [each.rows.only(np.argsort(each.rows.words, kind="stable")) for each in photos]
    weights = [burst_weights(each.words, each.turns) for each in rows]
    some = next((each.embedding for each in photos if each.embedding), Embedding(np.empty(0)))
    blank = Embedding(0 * some.vector, some.patches[:0])
    embeddings = [each.embedding or blank for each in photos]
    shapes = np.array([each.patches.shape[:2] for each in embeddings])
    sizes, depth = shapes.prod(axis=1), some.patches.shape[2]
    patches = [it.patches.reshape(size, depth) for it, size in zip(embeddings, sizes, strict=True)]
    return Segment(
        photos=ids_as_rows([id_ if id_ in indexed else _EMPTY_SLOT for id_ in ids]),
        frames=np.array([each.frame for each in rows], np.int32),
        masses=np.array([each.sum() for each in weights]),
        starts=np.cumsum([0, *map(len, weights)]),
        words=np.concatenate([each.words for each in rows]),
        turns=np.concatenate([each.turns for each in rows]),
        signatures=np.concatenate([each.signatures for each in rows]),
        geometry=np.concatenate([each.geometry for each in rows]),
        weights=(FULL_WEIGHT * np.concatenate(weights)).astype(np.uint8),
        vectors=np.array([each.vector for each in embeddings], np.float32),
        grids=np.column_stack([shapes, np.cumsum(sizes) - sizes]),
        patches=np.concatenate(patches),
        first_stage=invert([each.rows.only(slice(strongest)) for each in photos], word_count),
    )
