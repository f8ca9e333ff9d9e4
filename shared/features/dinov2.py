"""DINOv2 (Oquab et al., 2023) on ONNX Runtime: a vector for a picture, and one for each patch."""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import cv2
import numpy as np

from viewcone.shared.features.embedding import Embedding
from viewcone.shared.features.runtime import open_session

_PATCHES = 256  # as many as the 224 px squares that the network learnt from
_GRIDS = 8  # whose positions are remembered: most photos have one of a few shapes
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


@dataclass(frozen=True)
class Network:
    """DINOv2, ready to run. `vit.py` builds it from its makers' tensors."""

    encoder: np.ndarray  # (bytes,) uint8: an ONNX model
    is_quantised: np.ndarray  # (1,)
    projection: np.ndarray  # (side, side, 3, d): from a patch's pixels to its token
    first_tokens: np.ndarray  # (n, d): the class token, and any registers
    positions: np.ndarray  # (rows, columns, d): what its place adds to a patch's token


class Dinov2:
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
