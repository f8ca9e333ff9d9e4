"""Dataclasses of arrays, stored as safetensors.

Whatever belongs to one photo is stored as a *row*, whose tensors are named `<photo>/<field>`.
That is how an erasure finds it in any part of any model.
"""

from collections.abc import Collection
from typing import TypeVar

import numpy as np
import safetensors.numpy

from viewcone.shared.store import seal
from viewcone.shared.store.store import Store
from viewcone.shared.tensors import Tensors, flattened, unflattened

T = TypeVar("T")


def save_arrays(store: Store, key: str, value: object) -> None:
    store.backend.put(key, _encoded(flattened(value)))


def load_arrays(store: Store, key: str, kind: type[T]) -> T:
    return unflattened(kind, load_tensors(store, key))


def load_tensors(store: Store, key: str) -> Tensors:
    tensors = safetensors.numpy.load(store.intact_bytes(key))
    tensors.pop("", None)
    return tensors


def drop_rows(store: Store, key: str, photos: Collection[str]) -> bool:
    """Rewrite an array file without these photos' rows, and say whether it had any."""
    while stored := store.backend.get(key):
        if not seal.is_intact(key, stored.data):
            store.backend.delete(key)
            break
        tensors = {} if seal.is_record(stored.data) else safetensors.numpy.load(stored.data)
        kept = {name: each for name, each in tensors.items() if name.split("/")[0] not in photos}
        if len(kept) == len(tensors):
            break
        # Conditional, or this could put back the rows that another erasure has just dropped.
        if store.backend.put_if(key, _encoded(kept), stored.version):
            return True
    return False


def _encoded(tensors: Tensors) -> bytes:
    # safetensors writes an unreadable header for a file with no tensor at all.
    data = safetensors.numpy.save(tensors or {"": np.empty(0)}, metadata={"seal": seal.BLANK})
    return seal.sealed(data)
