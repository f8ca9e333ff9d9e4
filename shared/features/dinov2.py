"""One DINOv2 vector for a whole photo (Oquab et al., 2023). Needs the `deep` extra."""

import hashlib
import math
from importlib.util import find_spec

import cv2
import numpy as np

from viewcone.shared.errors import BadInputError, UnavailableError
from viewcone.shared.features.embedding import Embedding

_PATCHES = 256  # as many as the 224 px squares that the network learnt from
_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


def _require_deep_extra() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise BadInputError('--deep needs torch and transformers: pip install ".[deep]"')


class Dinov2:
    """A loaded network, on the GPU where there is one. `weights` is a hub name or a folder."""

    longest_side = 448  # enough for `_PATCHES` up to a 4:1 panorama

    def __init__(self, weights: str) -> None:
        _require_deep_extra()
        import torch
        import transformers

        transformers.logging.disable_progress_bar()
        try:
            network = transformers.AutoModel.from_pretrained(weights, use_safetensors=True)
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise UnavailableError(f"cannot load the weights {weights}: {cause}") from error
        if not network.config.model_type.startswith("dinov2"):
            raise BadInputError(f"{weights} is a {network.config.model_type} model, not DINOv2")
        digest = hashlib.sha256()
        for _, tensor in sorted(network.state_dict().items()):
            digest.update(tensor.float().numpy().tobytes())
        self.digest = digest.hexdigest()
        self.name = f"dino1-{self.digest[:16]}"
        self._network = network.float().eval().to("cuda" if torch.cuda.is_available() else "cpu")

    def embed(self, colour: np.ndarray) -> Embedding:
        import torch

        pixels = torch.from_numpy(_network_input(colour, self._network.config.patch_size))
        with torch.inference_mode():
            token = self._network(pixel_values=pixels.to(self._network.device)).pooler_output[0]
        return Embedding((token / token.norm()).cpu().numpy())


def _network_input(colour: np.ndarray, patch_side: int) -> np.ndarray:
    """(1, 3, height, width): the whole picture, uncropped, in about `_PATCHES` patches."""
    aspect = colour.shape[1] / colour.shape[0]
    columns = min(max(round(math.sqrt(_PATCHES * aspect)), 4), _PATCHES // 4)
    size = (columns * patch_side, round(_PATCHES / columns) * patch_side)
    resized = cv2.resize(colour, size, interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    standard = (resized - _IMAGENET_MEAN) / _IMAGENET_DEVIATION
    return np.ascontiguousarray(standard.transpose(2, 0, 1)[None])
