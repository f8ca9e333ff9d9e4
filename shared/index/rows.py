"""What a model keeps of one reference photo, and what a search needs of a query."""

from dataclasses import dataclass

import numpy as np

from viewcone.shared.config import VocabularyConfig
from viewcone.shared.features.local import Features, LocalExtractor
from viewcone.shared.index.vocabulary import Vocabulary, assign

_STEPS_PER_PIXEL = 32  # fixed point: 16 bits then reach 2,048 pixels


@dataclass(frozen=True)
class Rows:
    """A reference photo's features in 25 bytes each. A segment has them sorted by word."""

    words: np.ndarray  # (n,) uint16
    turns: np.ndarray  # (n,) uint8
    signatures: np.ndarray  # (n, 2) uint64
    geometry: np.ndarray  # (n, 3) uint16: x, y and size in fixed point
    frame: np.ndarray  # (2,) int32: width, height

    def only(self, kept: np.ndarray | slice) -> "Rows":
        arrays = self.words, self.turns, self.signatures, self.geometry
        words, turns, signatures, geometry = (array[kept] for array in arrays)
        return Rows(words, turns, signatures, geometry, self.frame)

    def keypoints(self, features: np.ndarray) -> np.ndarray:
        """(m, 3) float32 x, y and size in pixels of the features with these (m,) indices."""
        return self.geometry[features].astype(np.float32) / _STEPS_PER_PIXEL


NO_ROWS = Rows(
    np.empty(0, np.uint16),
    np.empty(0, np.uint8),
    np.empty((0, 2), np.uint64),
    np.empty((0, 3), np.uint16),
    np.ones(2, np.int32),
)


@dataclass(frozen=True)
class QueryFeatures:
    """A query's features, each with its k nearest words."""

    words: np.ndarray  # (n, k) uint16
    turns: np.ndarray  # (n, k) uint8
    signatures: np.ndarray  # (n, k, 2) uint64
    keypoints: np.ndarray  # (n, 3) float32: x, y, size
    frame: np.ndarray  # (2,) int32: width, height

    def only(self, kept: np.ndarray | slice) -> "QueryFeatures":
        """The query with just the features of an (n,) mask or a slice."""
        arrays = self.words, self.turns, self.signatures, self.keypoints
        words, turns, signatures, keypoints = (array[kept] for array in arrays)
        return QueryFeatures(words, turns, signatures, keypoints, self.frame)


def index_rows(
    features: Features, vocabulary: Vocabulary, extractor: LocalExtractor, config: VocabularyConfig
) -> Rows:
    nearest = assign(features.descriptors, extractor, vocabulary, config.reference_cells, 1)
    return Rows(
        words=nearest.words[:, 0],
        turns=nearest.turns[:, 0],
        signatures=nearest.signatures[:, 0],
        geometry=np.rint(_keypoints(features) * _STEPS_PER_PIXEL).astype(np.uint16),
        frame=features.frame,
    )


def prepare_query(
    features: Features, vocabulary: Vocabulary, extractor: LocalExtractor, config: VocabularyConfig
) -> QueryFeatures:
    nearest = assign(
        features.descriptors, extractor, vocabulary, config.query_cells, config.query_words
    )
    return QueryFeatures(
        nearest.words, nearest.turns, nearest.signatures, _keypoints(features), features.frame
    )


def _keypoints(features: Features) -> np.ndarray:
    return np.column_stack([features.points, features.sizes])
