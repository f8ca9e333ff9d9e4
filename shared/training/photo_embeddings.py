"""Reference photos' DINOv2 embeddings: computed once for each set of weights."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from viewcone.shared.config import Weights
from viewcone.shared.errors import ConflictError
from viewcone.shared.features.embedding import DECODE_SIDE, Embedder
from viewcone.shared.jobs.step_context import StepContext
from viewcone.shared.jobs.steps import stage
from viewcone.shared.photos.pixels import decode_colour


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


def embedding_of(context: StepContext, photo: str, weights: Weights) -> Embedding:
    return context.derived(photo, weights.name, Embedding, lambda data: embed(data, weights))


@stage("embeddings", version=1, decodes_photos=True)
def embedded(context: StepContext, photos: list[str], weights: Weights) -> dict[str, Embedding]:
    erased = context.erased()
    return {photo: embedding_of(context, photo, weights) for photo in photos if photo not in erased}
