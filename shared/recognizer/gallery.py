"""A model's reference photos, ready to be searched."""

import numpy as np

from viewcone.shared.config import Config
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.features.local import Features
from viewcone.shared.index.labels import Labels
from viewcone.shared.index.links import Link
from viewcone.shared.index.rows import NO_ROWS, QueryFeatures, prepare_query
from viewcone.shared.index.search import Index, SearchResult, search
from viewcone.shared.recognizer.design import Snapshot
from viewcone.shared.recognizer.parts import GalleryParts

_LEAST_LINK_SUPPORT = 2.0


class Gallery:
    def __init__(self, parts: GalleryParts, photos: Snapshot, config: Config) -> None:
        self.photos, self.extractor = list(photos.labels()), local_extractor(config.features)
        self._vocabulary, self.config = parts.vocabulary, config
        # An erased photo has lost its rows and its embedding, but keeps its number.
        rows = [parts.rows.get(photo, NO_ROWS) for photo in self.photos]
        self.index = Index(rows, len(parts.vocabulary.words), config)
        embeddings = [parts.embeddings.get(photo) for photo in self.photos]
        self.patches = [each.patches if each and each.patches.size else None for each in embeddings]
        self.has_patches = any(each is not None for each in self.patches)  # format 1 has none
        blank = next((0 * each.vector for each in embeddings if each), np.empty(0))
        self.vectors = np.array([each.vector if each else blank for each in embeddings], np.float32)

    def prepare(self, features: Features) -> QueryFeatures:
        return prepare_query(features, self._vocabulary, self.extractor, self.config.vocabulary)

    def kernel(self, query: QueryFeatures, labels: Labels) -> np.ndarray:
        """(classes,) match kernel scores, with nothing verified."""
        return SearchResult(self.index.scores(query, labels), [], labels).kernel()

    def links(self, photo: str, features: Features, labels: Labels) -> list[Link]:
        """A reference photo's verified matches among the others, best first."""
        found = search(self.index, self.prepare(features), labels.changed(self.photos.index(photo)))
        return [
            Link(self.photos[match.photo], match.support)
            for match in found.matches
            if match.support >= _LEAST_LINK_SUPPORT
        ]
