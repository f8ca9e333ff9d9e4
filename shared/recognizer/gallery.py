"""A model's reference photos, read where they lie in its segments. They go by number."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewcone.shared.config import Config
from viewcone.shared.features.embedding import Embedding
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.features.local import Features, LocalExtractor
from viewcone.shared.groups import runs_of
from viewcone.shared.index.kernel import FULL_WEIGHT, Hits, probes_of, scan, similarities, votes_of
from viewcone.shared.index.rows import QueryFeatures, Rows, prepare_query
from viewcone.shared.index.segment import Segment
from viewcone.shared.recognizer.numbering import Numbering
from viewcone.shared.recognizer.parts import GalleryParts


@dataclass(frozen=True)
class Gallery:
    parts: GalleryParts
    numbering: Numbering
    config: Config

    @cached_property
    def extractor(self) -> LocalExtractor:
        return local_extractor(self.config.features)

    def prepare(self, features: Features) -> QueryFeatures:
        return prepare_query(
            features, self.parts.vocabulary, self.extractor, self.config.vocabulary
        )

    def rows(self, photo: int) -> Rows:
        segment, slot = self.numbering.places(photo)
        return self.parts.segments[segment].rows(slot)

    def embedding(self, photo: int) -> Embedding:
        segment, slot = self.numbering.places(photo)
        return self.parts.segments[segment].embedding(slot)

    def cosines(self, vector: np.ndarray, photos: np.ndarray) -> np.ndarray:
        cosines = np.zeros(len(photos), np.float32)
        for segment, own, slots in self._by_segment(photos):
            if segment.vectors.size:  # one whose photos are all erased has none
                cosines[own] = segment.vectors[slots] @ vector
        return cosines

    def differing_signs(self, vector: np.ndarray) -> np.ndarray:
        """(photos,) how many signs differ from `vector`'s. It reads a 32nd of what cosines do."""
        differing = np.bitwise_count(self._signs ^ _signs_of(vector)[:, None])
        return differing.sum(axis=0, dtype=np.uint16)

    def vectors(self, photos: np.ndarray) -> np.ndarray:
        """(photos, d) their embeddings. Those of erased photos are 0."""
        width = max(segment.vectors.shape[1] for segment in self.parts.segments)
        vectors = np.zeros((len(photos), width), np.float32)
        for segment, own, slots in self._by_segment(photos):
            if segment.vectors.size:
                vectors[own] = segment.vectors[slots]
        return vectors

    def kernel(self, query: QueryFeatures, photos: np.ndarray) -> np.ndarray:
        """(photos, 4) match kernel scores, after 0 to 3 turns."""
        config, count, hits = self.config.retrieval, len(query.words), []
        probes = probes_of(query, config.searched_words, len(self.parts.vocabulary.words))
        similarity_at = similarities(config.farthest_bits, config.selectivity)
        masses = np.zeros(len(photos))
        for segment, own, slots in self._by_segment(photos):
            spans, masses[own] = segment.starts[slots[:, None] + (0, 1)], segment.masses[slots]
            columns = segment.words, segment.turns, segment.signatures, segment.weights
            hits.append(Hits(*scan(probes, count, similarity_at, own, spans, *columns)))
        norms = FULL_WEIGHT * np.sqrt(np.maximum(masses, config.least_features))
        return votes_of(hits, count, len(photos)) / norms[:, None]

    def votes(self, query: QueryFeatures, photos: np.ndarray) -> np.ndarray:
        """(photos,) a rough kernel, from the inverted files of only their segments."""
        config, starts = self.config.retrieval, self.numbering.segments.tolist()
        query = query.only(slice(config.listed_features))
        probes = probes_of(query, config.listed_words, len(self.parts.vocabulary.words))
        similarity_at = similarities(config.listed_bits, config.selectivity)
        hits = [
            self.parts.segments[each].first_stage.hits(probes, similarity_at, starts[each])
            for each in np.flatnonzero(np.bincount(self.numbering.places(photos)[0])).tolist()
        ]
        by_turns = votes_of(hits, len(query.words), starts[-1]).T
        return np.maximum.reduce(list(by_turns))[self.numbering.addresses[photos]]

    @cached_property
    def _signs(self) -> np.ndarray:
        """(words, photos)"""
        runs = runs_of(self.config.retrieval.most_compared, range(len(self.numbering.photos)))
        return np.vstack([_signs_of(self.vectors(np.array(run))) for run in runs]).T.copy()

    def _by_segment(self, photos: np.ndarray) -> Iterator[tuple[Segment, np.ndarray, np.ndarray]]:
        """Each segment, with the indices in `photos` of those that lie in it, and their slots."""
        segments, slots = self.numbering.places(photos)
        order = np.argsort(segments, kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(segments[order])) + 1):
            if len(own):
                yield self.parts.segments[segments[own[0]]], own, slots[own]


def _signs_of(vectors: np.ndarray) -> np.ndarray:
    return np.packbits(vectors > 0, axis=-1).view(np.uint64)
