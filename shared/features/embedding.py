"""Global features: an embedding of the whole picture, and what any extractor of one offers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Protocol, Self

import numpy as np

from viewcone.shared.photos.masks import mask_of, painted_over
from viewcone.shared.photos.pixels import decode_colour
from viewcone.shared.photos.regions import Polygon
from viewcone.shared.tensors import Tensors


@dataclass(frozen=True)
class Embedding:
    vector: np.ndarray  # (d,) float32, of length 1. d is a multiple of 64.
    # (rows, columns, n) uint64: a signature for each patch of a grid, or no rows.
    patches: np.ndarray = field(default_factory=lambda: np.empty((0, 0, 0), np.uint64))


class GlobalExtractor(Protocol):
    """A network. An embedding cannot be turned, so a turned picture is embedded again."""

    longest_side: int  # of the picture that it wants
    title: ClassVar[str]  # for the message that refuses other weights

    @staticmethod
    def accepts(tensors: Tensors) -> bool:
        """Whether these weights are for this network."""

    @classmethod
    def from_weights(cls, tensors: Tensors, digest: str) -> Self: ...

    def embed(self, colour: np.ndarray, patches: int | None = None) -> Embedding:
        """Describe a (height, width, 3) uint8 RGB picture. Fewer `patches` take less time."""


def embed_photo(
    photo: bytes, extractor: GlobalExtractor, mask: Sequence[Polygon] = ()
) -> Embedding:
    colour = decode_colour(photo, extractor.longest_side)
    return extractor.embed(
        painted_over(colour, mask_of(mask, colour.shape[1::-1])) if mask else colour
    )
