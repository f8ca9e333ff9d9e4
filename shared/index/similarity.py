"""How like each class's photos a query's embedding is."""

import numpy as np

from viewcone.shared.index.labels import Labels

_SHARES = (0.5, 0.3, 0.2)


def similarity(embedding: np.ndarray, embeddings: np.ndarray, labels: Labels) -> np.ndarray:
    """(classes,) the weighted mean cosine of a (d,) vector with each class's three nearest."""
    photos = np.arange(len(embeddings))
    return labels.pooled(photos, embeddings @ embedding, _SHARES) / labels.shares_filled(_SHARES)
