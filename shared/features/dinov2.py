"""DINOv2 (Oquab et al., 2023) on ONNX Runtime: a vector for a picture, and one for each patch."""

import math
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, ClassVar, Self

import cv2
import numpy as np

from viewcone.shared.features.embedding import Embedding
from viewcone.shared.features.runtime import open_session
from viewcone.shared.tensors import Tensors

PINNED_DIGEST = "f3b40c6fa8060f41420ed7cdf4394b4e8ab9d56ce39311279b866fed31e0f16b"
# Asking for fc1 rules out DINOv2's giant size, whose 4.5 GB do not fit in one ONNX graph.
_REQUIRED_TENSORS = {"embeddings.cls_token", "encoder.layer.0.layer_scale1.lambda1"}
_REQUIRED_TENSORS |= {
    "encoder.layer.0.mlp.fc1.weight",
    "encoder.layer.0.attention.attention.key.weight",
}
_PATCHES = 256  # as many as the 224 px squares that the network learnt from
_GRIDS = 8  # whose positions are remembered: most photos have one of a few shapes
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


@dataclass(frozen=True)
class Network:
    """DINOv2, ready to run."""

    encoder: np.ndarray  # (bytes,) uint8: an ONNX model
    is_quantised: np.ndarray  # (1,)
    projection: np.ndarray  # (side, side, 3, d): from a patch's pixels to its token
    first_tokens: np.ndarray  # (n, d): the class token, and any registers
    positions: np.ndarray  # (rows, columns, d): what its place adds to a patch's token


def build_network(tensors: Tensors, digest: str) -> Network:
    from viewcone.shared.features.vit import encoder  # ONNX is slow to import

    # Eight-bit arithmetic ruins some sizes of DINOv2, so only the one that was tried gets it.
    # The digest alone decides, so a model gets the same precision on every host.
    is_quantised = digest == PINNED_DIGEST
    kernel = tensors["embeddings.patch_embeddings.projection.weight"]  # (d, 3, side, side)
    positions, width = tensors["embeddings.position_embeddings"][0], len(kernel)
    registers = tensors.get("embeddings.register_tokens", np.empty((1, 0, width), np.float32))
    of_patches = positions[1:] + tensors["embeddings.patch_embeddings.projection.bias"]
    return Network(
        encoder=np.frombuffer(encoder(tensors, is_quantised), np.uint8),
        is_quantised=np.array([is_quantised], np.uint8),
        projection=np.ascontiguousarray(kernel.transpose(2, 3, 1, 0)),
        first_tokens=np.vstack([tensors["embeddings.cls_token"][0] + positions[0], *registers]),
        positions=of_patches.reshape(math.isqrt(len(of_patches)), -1, width),
    )


class Dinov2:
    title: ClassVar = "DINOv2's small, base or large network"
    longest_side = 448  # enough for `_PATCHES` up to a 4:1 panorama

    def __init__(self, network: Network) -> None:
        self._session = open_session(
            network.encoder.tobytes(), may_use_gpu=not network.is_quantised[0]
        )
        self._patch_side, width = len(network.projection), network.projection.shape[-1]
        # Copies, so that nothing holds on to the encoder's bytes.
        self._projection = network.projection.reshape(-1, width).copy()
        self._first_tokens = network.first_tokens.copy()
        self._positions = lru_cache(_GRIDS)(partial(_resized, network.positions.copy()))

    @staticmethod
    def accepts(tensors: Tensors) -> bool:
        return tensors.keys() >= _REQUIRED_TENSORS and not tensors["embeddings.cls_token"].size % 64

    @classmethod
    def from_weights(cls, tensors: Tensors, digest: str) -> Self:
        return cls(build_network(tensors, digest))

    def embed(self, colour: np.ndarray, patches: int | None = None) -> Embedding:
        rows, columns = map(int, grid_for(colour.shape[1] / colour.shape[0], patches or _PATCHES))
        token, values = self._session.run(None, {"tokens": self._tokens(colour, rows, columns)})
        signs = np.packbits(values[0, -rows * columns :].reshape(rows, columns, -1) > 0, axis=2)
        return Embedding(token[0, 0] / np.linalg.norm(token), signs.view(np.uint64))

    def _tokens(self, colour: np.ndarray, rows: int, columns: int) -> np.ndarray:
        """(1, n, d): the class token, any registers, and the patches of the whole picture."""
        side = self._patch_side
        resized = cv2.resize(colour, (columns * side, rows * side), interpolation=cv2.INTER_AREA)
        pixels = (resized.astype(np.float32) / 255 - IMAGENET_MEAN) / IMAGENET_DEVIATION
        patches = pixels.reshape(rows, side, columns, -1).swapaxes(1, 2).reshape(rows * columns, -1)
        tokens = patches @ self._projection + self._positions(rows, columns)
        return np.vstack([self._first_tokens, tokens])[None]


def grid_for(aspect: Any, patches: int = _PATCHES) -> tuple[Any, Any]:
    """The rows and columns for a picture of this width over height."""
    columns = np.clip(np.rint(np.sqrt(patches * aspect)), 4, patches // 4)
    return np.rint(patches / columns), columns


def _resized(positions: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """(rows × columns, d). OpenCV takes at most 128 channels at a time."""
    parts = [
        cv2.resize(some, (columns, rows), interpolation=cv2.INTER_CUBIC)
        for some in np.split(positions, positions.shape[2] // 64, axis=2)
    ]
    return np.dstack(parts).reshape(rows * columns, -1)
