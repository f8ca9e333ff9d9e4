"""Dataclasses of arrays, stored as safetensors."""

import json
import math
from collections.abc import Callable
from mmap import mmap
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy

from viewcone.shared.store import checksum
from viewcone.shared.store.store import Store
from viewcone.shared.tensors import Tensors, flattened, unflattened

T = TypeVar("T")

_LENGTH_BYTES = 8  # of the header, which follows
_KINDS = {"U": "u", "I": "i", "F": "f"}


def save_arrays(store: Store, key: str, value: object, compress: bool = False) -> None:
    data = encoded(flattened(value))
    store.backend.put(key, checksum.compressed(data) if compress else data)


def load_arrays(store: Store, key: str, kind: type[T]) -> T:
    return unflattened(kind, load_tensors(store, key))


def load_tensors(store: Store, key: str) -> Tensors:
    return decoded(checksum.expanded(store.intact_bytes(key)))


def encoded(tensors: Tensors) -> bytes:
    # safetensors writes an unreadable header for a file with no tensor at all.
    data = safetensors.numpy.save(tensors or {"": np.empty(0)}, metadata={"seal": checksum.BLANK})
    return checksum.checksummed(data)


def decoded(data: bytes) -> Tensors:
    return {name: tensor for name, tensor in safetensors.numpy.load(data).items() if name}


def tensors_in(data: bytes | mmap) -> Tensors:
    """Read-only views of a file's bytes. safetensors' own reader would copy them."""
    tensors = {}
    for name, (start, entry) in header_of(lambda at, size: data[at : at + size]).items():
        kind = np.dtype(f"{_KINDS[entry['dtype'][0]]}{int(entry['dtype'][1:]) // 8}")
        tensors[name] = np.frombuffer(data, kind, math.prod(entry["shape"]), start)
        tensors[name] = tensors[name].reshape(entry["shape"])
    return tensors


def header_of(read: Callable[[int, int], bytes]) -> dict[str, tuple[int, Any]]:
    """Where each tensor starts, and what it is. `read` takes an offset and a size."""
    length = int.from_bytes(read(0, _LENGTH_BYTES)[:4], "little")
    return {
        name: (_LENGTH_BYTES + length + entry["data_offsets"][0], entry)
        for name, entry in json.loads(read(_LENGTH_BYTES, length)).items()
        if name not in ("", "__metadata__")
    }
