"""Storing what a step returns, by its type.

| Type | Stored as |
|---|---|
| a pydantic model | a JSON record |
| a dataclass of arrays | safetensors |
| `dict[photo id, dataclass of arrays]` | safetensors, a row for each photo |
"""

from typing import Any, TypeVar, cast, get_args, get_origin

from pydantic import BaseModel

from viewcone.shared.store.arrays import load_arrays, load_rows, save_arrays, save_rows
from viewcone.shared.store.store import Store

T = TypeVar("T")


def save_part(store: Store, key: str, value: object) -> None:
    if isinstance(value, BaseModel):
        store.save(key, value)
    elif isinstance(value, dict):
        save_rows(store, key, value)
    else:
        save_arrays(store, key, value)


def load_part(store: Store, key: str, kind: type[T]) -> T:
    part: Any
    if get_origin(kind) is dict:
        part = load_rows(store, key, get_args(kind)[1])
    elif issubclass(kind, BaseModel):
        part = store.load(key, kind)
    else:
        part = load_arrays(store, key, kind)
    return cast(T, part)
