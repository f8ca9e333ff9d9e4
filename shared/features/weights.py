"""A network's weights, as their makers publish them: from the Hugging Face hub, or a folder."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from viewcone.shared.config import DEFAULT_WEIGHTS, Weights
from viewcone.shared.errors import BadInputError, NoWeightsError
from viewcone.shared.features.dinov2 import PINNED_DIGEST
from viewcone.shared.features.extractors import NETWORKS
from viewcone.shared.tensors import Tensors

PINNED_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
PINNED = Weights(source=DEFAULT_WEIGHTS, digest=PINNED_DIGEST)

_FILE = "model.safetensors"
# Models record a digest of the tensors in the order of the names that transformers 5 gives them.
_SORTED_AS = {
    "attention.query": "q_proj",
    "attention.key": "k_proj",
    "attention.value": "v_proj",
    "output.dense": "o_proj",
}
_one_download = threading.Lock()


def fetch_weights(source: str) -> tuple[Weights, Tensors]:
    """From a folder or a hub name, in float32. The hub's client keeps what it downloads."""
    source = str(Path(source).resolve()) if Path(source).is_dir() else source
    path = Path(source, _FILE) if Path(source).is_dir() else _downloaded(source)
    try:
        tensors = {name: each.astype(np.float32) for name, each in load_file(path).items()}
    except (OSError, SafetensorError, TypeError) as error:
        raise BadInputError(f"cannot read the weights {path}: {error}") from error
    if not any(kind.accepts(tensors) for kind in NETWORKS):
        raise BadInputError(f"{source} does not hold {' or '.join(it.title for it in NETWORKS)}")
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
    from huggingface_hub import hf_hub_download, hf_hub_url, try_to_load_from_cache

    revision, cached = PINNED_REVISION if source == DEFAULT_WEIGHTS else None, None
    try:
        cached = try_to_load_from_cache(source, _FILE, revision=revision)
        if revision and isinstance(cached, str):
            return Path(cached)
        _require_answer(hf_hub_url(source, _FILE, revision=revision))
        with _over_plain_http():
            return Path(hf_hub_download(source, _FILE, revision=revision))
    except Exception as error:  # the client passes on those of its HTTP library, which changes
        if isinstance(cached, str):
            return Path(cached)
        cause = str(error).partition("\n")[0]
        raise NoWeightsError(f"cannot fetch the weights {source}: {cause}") from error


def _require_answer(url: str) -> None:
    """Ask once for the file's first byte. The hub's client would try a silent host for minutes."""
    from huggingface_hub import constants, get_session

    patience_s, first_byte = constants.HF_HUB_ETAG_TIMEOUT, {"Range": "bytes=0-0"}
    try:
        # Any status will do, as the client knows which are worth another try.
        with get_session().stream("GET", url, headers=first_byte, timeout=patience_s):
            pass
    except Exception as error:
        raise NoWeightsError(f"the hub does not answer ({error})") from error


@contextmanager
def _over_plain_http() -> Iterator[None]:
    """Xet, which the client prefers, uses other hosts and does not heed the client's timeouts."""
    from huggingface_hub import constants

    with _one_download:
        before, constants.HF_HUB_DISABLE_XET = constants.HF_HUB_DISABLE_XET, True
        try:
            yield
        finally:
            constants.HF_HUB_DISABLE_XET = before
