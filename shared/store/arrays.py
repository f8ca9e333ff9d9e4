"""Dataclasses of arrays, stored as safetensors.

Whatever belongs to one photo is stored as a *row*, whose tensors are named `<photo>/<field>`.
That is how an erasure finds it in any part of any model.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, TypeVar, get_type_hints

import numpy as np
import safetensors.numpy

from viewcone.shared.store import seal
from viewcone.shared.store.store import Store

T = TypeVar("T")
Tensors = dict[str, np.ndarray]


def save_arrays(store: Store, key: str, value: object) -> None:
    store.backend.put(key, _encoded(_flattened(value, "")))


def load_arrays(store: Store, key: str, kind: type[T]) -> T:
    return _assembled(kind, _load(store, key), "")


def save_rows(store: Store, key: str, rows: Mapping[str, object]) -> None:
    tensors: Tensors = {}
    for photo, row in rows.items():
        tensors |= _flattened(row, f"{photo}/")
    store.backend.put(key, _encoded(tensors))


def load_rows(store: Store, key: str, kind: type[T]) -> dict[str, T]:
    by_photo: dict[str, Tensors] = defaultdict(dict)
    for name, tensor in _load(store, key).items():
        photo, _, field = name.partition("/")
        by_photo[photo][field] = tensor
    return {photo: _assembled(kind, by_photo[photo], "") for photo in sorted(by_photo)}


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


def _load(store: Store, key: str) -> Tensors:
    tensors = safetensors.numpy.load(store.intact_bytes(key))
    tensors.pop("", None)
    return tensors


def _flattened(value: Any, prefix: str) -> Tensors:
    tensors: Tensors = {}
    for field in fields(value):
        member = getattr(value, field.name)
        if is_dataclass(member):
            tensors |= _flattened(member, f"{prefix}{field.name}.")
        else:
            tensors[prefix + field.name] = np.asarray(member, order="C")
    return tensors


def _assembled(kind: type[T], tensors: Tensors, prefix: str) -> T:
    return kind(
        **{
            name: _assembled(nested, tensors, f"{prefix}{name}.")
            if nested
            else tensors[prefix + name]
            for name, nested in _members(kind).items()  # type: ignore[arg-type]
        }
    )


@cache
def _members(kind: Any) -> dict[str, Any]:
    """Each field's name, with its type if that is another dataclass."""
    hints = get_type_hints(kind)
    return {
        field.name: hints[field.name] if is_dataclass(hints[field.name]) else None
        for field in fields(kind)
    }
