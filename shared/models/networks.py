"""A network's weights in the store, so that only whoever first trains with them needs the hub."""

from contextlib import suppress
from importlib.resources import files

from viewcone.shared import hashes
from viewcone.shared.config import Weights
from viewcone.shared.errors import ConflictError
from viewcone.shared.features.dinov2 import Dinov2, Network, build_network
from viewcone.shared.features.embedding import GlobalExtractor
from viewcone.shared.features.extractors import global_extractor
from viewcone.shared.features.weights import PINNED, fetch_weights
from viewcone.shared.store import keys
from viewcone.shared.store.arrays import load_tensors, save_arrays
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.scratch import kept_on_this_machine
from viewcone.shared.store.store import Store
from viewcone.shared.tensors import Tensors

_loaded: dict[str, GlobalExtractor] = {}  # the one last used, by digest


def stored_weights(store: Store, source: str) -> Weights:
    """What this folder or hub name holds now, kept in the store."""
    if source == PINNED.source:
        return require_stored(store, PINNED)
    weights, tensors = fetch_weights(source)
    save_arrays(store, keys.weights(weights.digest), tensors)
    return weights


def require_stored(store: Store, weights: Weights) -> Weights:
    if not store.has(keys.weights(weights.digest)):
        _tensors(store, weights)
    return weights


def network_of(store: Store, weights: Weights) -> GlobalExtractor:
    if not (network := _loaded.get(weights.digest)):
        _loaded.clear()
        network = _loaded[weights.digest] = _opened(store, weights)
    return network


def pinned_network(store: Store) -> Network:
    def build() -> Network:
        return build_network(_tensors(store, PINNED), PINNED.digest)

    builder = [
        (files("viewcone.shared.features") / it).read_text("utf-8")
        for it in ("dinov2.py", "vit.py")
    ]
    return kept_on_this_machine("network", hashes.digest(PINNED.digest, builder), Network, build)


def _opened(store: Store, weights: Weights) -> GlobalExtractor:
    if weights.digest != PINNED.digest:  # in floating point, it is too large to keep a second time
        return global_extractor(_tensors(store, weights), weights.digest)
    return Dinov2(pinned_network(store))


def _tensors(store: Store, weights: Weights) -> Tensors:
    with suppress(LostObjectError):
        return load_tensors(store, keys.weights(weights.digest))
    found, tensors = fetch_weights(weights.source)
    if found.digest != weights.digest:
        raise ConflictError(
            f"the weights {weights.source} are not those that the model was trained with: "
            "put those back, or run `viewcone train --deep` again"
        )
    save_arrays(store, keys.weights(weights.digest), tensors)
    return tensors
