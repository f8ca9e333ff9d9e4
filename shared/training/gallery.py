"""A model's reference photos in memory, put together from their stored rows."""

from dataclasses import dataclass

import numpy as np

from viewcone.shared.catalogue.caching import cached_until_erasure
from viewcone.shared.index.rows import Rows
from viewcone.shared.index.search import Index
from viewcone.shared.index.vocabulary import Vocabulary
from viewcone.shared.store.arrays import load_arrays, load_rows
from viewcone.shared.store.store import Store
from viewcone.shared.training.photo_embeddings import Embedding


@dataclass(frozen=True)
class Gallery:
    photos: list[str]  # in the order of the references and the embeddings
    vocabulary: Vocabulary
    references: Index
    embeddings: np.ndarray  # (photos, d) float32, where d is 0 without --deep


@cached_until_erasure(1)
def load_gallery(
    store: Store, vocabulary_key: str, row_keys: tuple[str, ...], embedding_keys: tuple[str, ...]
) -> Gallery:
    """The gallery of these keys. Calibration's steps and the finished model share one copy."""
    vocabulary = load_arrays(store, vocabulary_key, Vocabulary)
    rows = {photo: row for key in row_keys for photo, row in load_rows(store, key, Rows).items()}
    vectors = {
        photo: row.vector
        for key in embedding_keys
        for photo, row in load_rows(store, key, Embedding).items()
    }
    # An erasure under way may have reached one kind of part and not yet the other.
    photos = [photo for photo in rows if photo in vectors or not embedding_keys]
    references = Index([rows[photo] for photo in photos], len(vocabulary.words))
    embeddings = np.array([vectors.get(photo, ()) for photo in photos], np.float32)
    return Gallery(photos, vocabulary, references, embeddings)
