"""DINOv2's weights, as their makers publish them: from the Hugging Face hub, or a folder."""

import hashlib
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from viewcone.shared.config import DEFAULT_WEIGHTS, Weights
from viewcone.shared.errors import BadInputError, NoWeightsError
from viewcone.shared.tensors import Tensors

PINNED_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
PINNED_DIGEST = "f3b40c6fa8060f41420ed7cdf4394b4e8ab9d56ce39311279b866fed31e0f16b"
PINNED = Weights(source=DEFAULT_WEIGHTS, digest=PINNED_DIGEST)

_FILE = "model.safetensors"
# The giant has no fc1, and at 4.5 GB is more than one ONNX graph can hold.
_TELLTALES = {"embeddings.cls_token", "encoder.layer.0.layer_scale1.lambda1"}
_TELLTALES |= {"encoder.layer.0.mlp.fc1.weight", "encoder.layer.0.attention.attention.key.weight"}
# Models record a digest of the tensors in the order of the names that transformers 5 gives them.
_SORTED_AS = {
    "attention.query": "q_proj",
    "attention.key": "k_proj",
    "attention.value": "v_proj",
    "output.dense": "o_proj",
}


def fetch_weights(source: str) -> tuple[Weights, Tensors]:
    """From a folder or a hub name, in float32. The hub's client keeps what it downloads."""
    source = str(Path(source).resolve()) if Path(source).is_dir() else source
    path = Path(source, _FILE) if Path(source).is_dir() else _downloaded(source)
    try:
        tensors = {name: each.astype(np.float32) for name, each in load_file(path).items()}
    except (OSError, SafetensorError, TypeError) as error:
        raise BadInputError(f"cannot read the weights {path}: {error}") from error
    if not tensors.keys() >= _TELLTALES or tensors["embeddings.cls_token"].size % 64:
        raise BadInputError(f"{source} does not hold DINOv2's small, base or large network")
    weights = Weights(source=source, digest=_digest(tensors))
    if source == DEFAULT_WEIGHTS and weights.digest != PINNED_DIGEST:
        raise NoWeightsError(f"{path} is not what the makers of {source} published: delete it")
    return weights, tensors


def _digest(tensors: Tensors) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors, key=_sorting_name):
        digest.update(tensors[name].tobytes())
    return digest.hexdigest()


def _sorting_name(name: str) -> str:
    for published, renamed in _SORTED_AS.items():
        name = name.replace(published, renamed)
    return name


def _downloaded(source: str) -> Path:
    from huggingface_hub import hf_hub_download

    revision = PINNED_REVISION if source == DEFAULT_WEIGHTS else None
    try:
        return Path(hf_hub_download(source, _FILE, revision=revision))
    except Exception as error:  # the client passes on those of its HTTP library, which changes
        cause = str(error).partition("\n")[0]
        raise NoWeightsError(f"cannot fetch the weights {source}: {cause}") from error
