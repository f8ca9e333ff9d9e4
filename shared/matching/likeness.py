"""How like each class's photos a query's embedding is."""

import numpy as np

from shared.matching.labels import Labels

_SHARES = (0.5, 0.3, 0.2)


def likeness(embedding: np.ndarray, embeddings: np.ndarray, labels: Labels) -> np.ndarray:
    """(classes,) the weighted mean cosine of a (d,) vector with each class's three nearest."""
    photos = np.arange(len(embeddings))
    present = np.cumsum(_SHARES)[np.clip(labels.photo_counts(), 1, len(_SHARES)) - 1]
    return labels.pooled(photos, embeddings @ embedding, _SHARES) / present
