"""Reference photos' DINOv2 embeddings: computed once for each set of weights."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from shared.errors import ConflictError
from shared.jobs.steps import stage
from shared.jobs.workshop import Workshop
from shared.models.manifest import Weights
from shared.photos.pixels import decode_colour
from shared.vision.embedding import DECODE_SIDE, Embedder


@dataclass(frozen=True)
class Embedding:
    vector: np.ndarray  # (d,) float32


@lru_cache(1)
def embedder_of(weights: Weights) -> Embedder:
    embedder = Embedder(weights.source)
    if embedder.digest != weights.digest:
        raise ConflictError(
            f"the weights {weights.source} are not those that the model was trained with: "
            "put those back, or run `viewcone train --deep` again"
        )
    return embedder


def embed(data: bytes, weights: Weights, turns: int = 0) -> Embedding:
    colour = np.ascontiguousarray(np.rot90(decode_colour(data, DECODE_SIDE), turns))
    return Embedding(embedder_of(weights).embed(colour))


def embedding_of(workshop: Workshop, photo: str, weights: Weights) -> Embedding:
    return workshop.derived(photo, weights.name, Embedding, lambda data: embed(data, weights))


@stage("embeddings", version=1, decodes_photos=True)
def embedded(workshop: Workshop, photos: list[str], weights: Weights) -> dict[str, Embedding]:
    erased = workshop.erased()
    return {
        photo: embedding_of(workshop, photo, weights) for photo in photos if photo not in erased
    }
