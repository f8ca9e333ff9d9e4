"""Dataclasses of arrays, and dicts and lists of those, as flat mappings of named arrays."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np

T = TypeVar("T")
Tensors = dict[str, np.ndarray]

_hints: Any = cache(get_type_hints)


def flattened(value: Any, prefix: str = "") -> Tensors:
    """A name is a path, in which "/" follows a dict's key and "." a field that is no array."""
    if isinstance(value, list):
        value = {f"{at:06}": member for at, member in enumerate(value)}
    if isinstance(value, dict):
        members = {f"{key}/": member for key, member in value.items()}
    elif is_dataclass(value):
        members = {f"{field.name}.": getattr(value, field.name) for field in fields(value)}
    else:
        return {prefix[:-1]: np.asarray(value, order="C")}
    nested = (flattened(member, prefix + name) for name, member in members.items())
    return {name: tensor for tensors in nested for name, tensor in tensors.items()}


def unflattened(kind: type[T], tensors: Tensors) -> T:
    """The reverse, with a dict's keys sorted. A field that is missing takes its default."""
    if container := get_origin(kind):
        rows = sorted(grouped(tensors, "/").items())
        by_key = {key: unflattened(get_args(kind)[-1], row) for key, row in rows}
        return cast(T, by_key if container is dict else list(by_key.values()))
    members = {
        name: group[""] if "" in group else unflattened(_hints(kind)[name], group)
        for name, group in grouped(tensors, ".").items()
    }
    return kind(**members)


def grouped(tensors: Tensors, separator: str) -> dict[str, Tensors]:
    """By the first part of their names."""
    groups: dict[str, Tensors] = defaultdict(dict)
    for name, tensor in tensors.items():
        first, _, rest = name.partition(separator)
        groups[first][rest] = tensor
    return groups


def ids_as_rows(ids: Sequence[str], size: int = 16) -> np.ndarray:
    """(n, size) uint8, of hexadecimal ids of so many bytes: a photo's, unless said otherwise."""
    return np.frombuffer(bytes.fromhex("".join(ids)), np.uint8).reshape(len(ids), size)
