"""DINOv2 (Oquab et al., 2023) on ONNX Runtime: a vector for a picture, and one for each patch."""

import math
import os
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from viewcone.shared.features.embedding import Embedding

_PATCHES = 256  # as many as the 224 px squares that the network learnt from
_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
_GPU, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"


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
        self._session = _session(network)
        self._patch_side, width = len(network.projection), network.projection.shape[-1]
        # Copies, so that nothing holds on to the encoder's bytes.
        self._projection = network.projection.reshape(-1, width).copy()
        self._first_tokens, self._positions = network.first_tokens.copy(), network.positions.copy()

    def embed(self, colour: np.ndarray, patches: int | None = None) -> Embedding:
        patches = patches or _PATCHES
        columns = round(math.sqrt(patches * colour.shape[1] / colour.shape[0]))
        columns = min(max(columns, 4), patches // 4)
        rows = round(patches / columns)
        token, values = self._session.run(None, {"tokens": self._tokens(colour, rows, columns)})
        signs = np.packbits(values[0, -rows * columns :].reshape(rows, columns, -1) > 0, axis=2)
        return Embedding(token[0, 0] / np.linalg.norm(token), signs.view(np.uint64))

    def _tokens(self, colour: np.ndarray, rows: int, columns: int) -> np.ndarray:
        """(1, n, d): the class token, any registers, and the patches of the whole picture."""
        side = self._patch_side
        resized = cv2.resize(colour, (columns * side, rows * side), interpolation=cv2.INTER_AREA)
        pixels = (resized.astype(np.float32) / 255 - _IMAGENET_MEAN) / _IMAGENET_DEVIATION
        patches = pixels.reshape(rows, side, columns, -1).swapaxes(1, 2).reshape(rows * columns, -1)
        # OpenCV takes at most 128 channels at a time.
        positions = [
            cv2.resize(some, (columns, rows), interpolation=cv2.INTER_CUBIC)
            for some in np.split(self._positions, self._positions.shape[2] // 64, axis=2)
        ]
        tokens = patches @ self._projection + np.dstack(positions).reshape(rows * columns, -1)
        return np.vstack([self._first_tokens, tokens])[None]


def _session(network: Network) -> Any:
    # The runtime reads this as it starts, and reports to its makers otherwise.
    is_ours = _NO_TELEMETRY not in os.environ
    os.environ.setdefault(_NO_TELEMETRY, "1")
    try:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = cv2.getNumThreads()  # which is 1 in a worker
        has_gpu = not network.is_quantised[0] and _GPU in onnxruntime.get_available_providers()
        providers = [_GPU, _CPU] if has_gpu else [_CPU]
        return onnxruntime.InferenceSession(network.encoder.tobytes(), options, providers)
    finally:
        if is_ours:
            del os.environ[_NO_TELEMETRY]
