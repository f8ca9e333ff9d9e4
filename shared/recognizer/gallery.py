"""A model's reference photos, ready to be searched."""

import numpy as np

from viewcone.shared.config import Config
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.features.local import Features
from viewcone.shared.index.labels import Labels
from viewcone.shared.index.links import Link
from viewcone.shared.index.rows import NO_ROWS, QueryFeatures, prepare_query
from viewcone.shared.index.search import Index, search
from viewcone.shared.recognizer.design import Snapshot
from viewcone.shared.recognizer.parts import GalleryParts

_LEAST_LINK_SUPPORT = 2.0


class Gallery:
    def __init__(self, parts: GalleryParts, photos: Snapshot, config: Config) -> None:
        self.photos, self.extractor = list(photos.labels()), local_extractor(config.features)
        self._vocabulary, self._config = parts.vocabulary, config
        # An erased photo has lost its rows, but keeps its number.
        rows = [parts.rows.get(photo, NO_ROWS) for photo in self.photos]
        self.index = Index(rows, len(parts.vocabulary.words), config)
        width = len(next(iter(parts.embeddings.values())).vector) if parts.embeddings else 0
        self.embeddings = np.array(
            [
                parts.embeddings[p].vector if p in parts.embeddings else np.zeros(width)
                for p in self.photos
            ],
            np.float32,
        )

    def prepare(self, features: Features) -> QueryFeatures:
        return prepare_query(features, self._vocabulary, self.extractor, self._config.vocabulary)

    def links(self, photo: str, features: Features, labels: Labels) -> list[Link]:
        """A reference photo's verified matches among the others, best first."""
        found = search(self.index, self.prepare(features), labels.changed(self.photos.index(photo)))
        return [
            Link(self.photos[match.photo], match.support)
            for match in found.matches
            if match.support >= _LEAST_LINK_SUPPORT
        ]
