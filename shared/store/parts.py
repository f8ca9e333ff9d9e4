"""Storing what a step returns, by its type.

| Type | Stored as |
|---|---|
| a pydantic model | a JSON record |
| a dataclass of arrays | safetensors |
| `dict[photo id, dataclass of arrays]` | safetensors, a row for each photo |
"""

from typing import TypeVar, cast, get_origin

from pydantic import BaseModel

from viewcone.shared.store.arrays import load_arrays, save_arrays
from viewcone.shared.store.store import Store

T = TypeVar("T")


def save_part(store: Store, key: str, value: object) -> None:
    if isinstance(value, BaseModel):
        store.save(key, value)
    else:
        save_arrays(store, key, value)


def load_part(store: Store, key: str, kind: type[T]) -> T:
    if not get_origin(kind) and issubclass(kind, BaseModel):
        return cast(T, store.load(key, kind))
    return load_arrays(store, key, kind)
