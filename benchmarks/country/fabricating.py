"""Distractors: photos that do not exist, with the features of real ones.

Each is a mosaic of five strips of 300 features, with their geometry, from outdoor photos that no
test asks about: as they are, mirrored, as negatives, or both. Its embedding blends two photos'.
So they match a query by chance as real photos do, but the luckiest of 100,000 real ones would be
luckier: there are only 1,600 sources.
"""

from dataclasses import replace

import numpy as np

from benchmarks.accuracy.sets import STRANGERS_TO_FIT
from viewcone.shared.config import DEFAULT
from viewcone.shared.features.embedding import Embedding, GlobalExtractor, embed_photo
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.features.local import Features, describe
from viewcone.shared.features.turns import mirrored
from viewcone.shared.index.rows import Rows, index_rows
from viewcone.shared.index.segment import IndexedPhoto
from viewcone.shared.index.vocabulary import Vocabulary

STRIPS, STRIP = 5, 300
FRAME = np.array([640, 640], np.int32)


class Fabricator:
    def __init__(self, network: GlobalExtractor) -> None:
        self._extractor = local_extractor(DEFAULT.features)
        photos = [path.read_bytes() for path in STRANGERS_TO_FIT]
        self._embeddings = [embed_photo(photo, network) for photo in photos]
        sources = [describe(photo, self._extractor) for photo in photos]
        sources = [each for each in sources if len(each.points) >= STRIP]
        sources += [mirrored(each, self._extractor) for each in sources]
        sources += list(map(_negative, sources))
        self._sources, self._starts = sources, np.cumsum([0, *(len(it.points) for it in sources)])
        self._across = [np.argsort(each.points[:, 0]) for each in sources]
        self._weakness = np.concatenate([np.linspace(0, 1, len(each.points)) for each in sources])
        self._pool = Features(*_pooled(sources, "points", "sizes", "descriptors"), FRAME)

    def use(self, vocabulary: Vocabulary) -> None:
        """Each source is indexed once, which gives what indexing every mosaic would."""
        settings = vocabulary, self._extractor, DEFAULT.vocabulary
        rows = [index_rows(each, *settings) for each in self._sources]
        self._rows = Rows(*_pooled(rows, "words", "turns", "signatures", "geometry"), FRAME)

    def features(self, photo: str) -> Features:
        chosen, pool = self._mosaic(photo), self._pool
        return Features(pool.points[chosen], pool.sizes[chosen], pool.descriptors[chosen], FRAME)

    def embedding(self, photo: str) -> Embedding:
        first, second = (
            self._embeddings[int(photo[at::2], 16) % len(self._embeddings)] for at in (0, 1)
        )
        vector = 0.8 * first.vector + 0.6 * second.vector
        return Embedding(vector / np.linalg.norm(vector), first.patches)

    def indexed(self, photo: str) -> IndexedPhoto:
        return IndexedPhoto(self._rows.only(self._mosaic(photo)), self.embedding(photo))

    def _mosaic(self, photo: str) -> np.ndarray:
        """Indices into the pool, strongest first."""
        random, strips = np.random.default_rng(int(photo, 16)), []
        for source in random.integers(len(self._sources), size=STRIPS):
            left = random.integers(len(self._across[source]) - STRIP + 1)
            strips.append(self._starts[source] + self._across[source][left : left + STRIP])
        chosen = np.concatenate(strips)
        return chosen[np.argsort(self._weakness[chosen])]


def _negative(features: Features) -> Features:
    """Every gradient points the other way."""
    descriptors = np.roll(features.descriptors.reshape(-1, 16, 8), 4, axis=2)
    return replace(features, descriptors=descriptors.reshape(-1, 128))


def _pooled(photos: list, *names: str) -> list[np.ndarray]:
    return [np.concatenate([getattr(each, name) for each in photos]) for name in names]
