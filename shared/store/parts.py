"""Storing what a step returns, by its type, and taking a photo out of it again.

| Type | Stored as | An erasure |
|---|---|---|
| a pydantic model | a JSON record | |
| a dataclass of arrays | safetensors | |
| `dict[photo id, dataclass of arrays]` | tensors named `<photo>/<field>` | drops the photo's |
| a `Segment` | safetensors | empties the photo's slot |
"""

from collections.abc import Collection
from dataclasses import is_dataclass
from functools import partial
from typing import TypeVar, cast, get_origin

from pydantic import BaseModel

from viewcone.shared.store import checksum, keys
from viewcone.shared.store.arrays import decoded, encoded, header_of, load_arrays, save_arrays
from viewcone.shared.store.store import Store
from viewcone.shared.tensors import Tensors, flattened, unflattened

T = TypeVar("T")

_ID_BYTES = 16


def save_part(store: Store, key: str, value: object) -> None:
    if isinstance(value, BaseModel):
        store.save(key, value)
    elif is_dataclass(value) or isinstance(value, dict | list):
        save_arrays(store, key, value)
    else:  # a bare value would be read back as its type's default
        raise TypeError(f"a step cannot return {type(value).__name__}: see {__name__}")


def load_part(store: Store, key: str, kind: type[T]) -> T:
    if not get_origin(kind) and issubclass(kind, BaseModel):
        return cast(T, store.load(key, kind))
    return load_arrays(store, key, kind)


def drop_photos(store: Store, key: str, photos: Collection[str]) -> bool:
    """Rewrite a part without these photos, and say whether it had any."""
    while version := store.backend.version(key):
        if not _may_hold(store, key, photos):
            # That took several reads, and another erasure may have rewritten the part in between.
            if store.backend.version(key) == version:
                break
            continue
        if not (stored := store.backend.get(key)):
            break
        if not checksum.is_intact(key, stored.data):
            store.backend.delete(key)
            break
        if checksum.is_record(stored.data):
            break
        data = encoded(_without(key, decoded(stored.data), photos))
        # Conditional, or this could put back what another erasure has just dropped.
        if store.backend.put_if(key, data, stored.version):
            return True
    return False


def _may_hold(store: Store, key: str, photos: Collection[str]) -> bool:
    """From the start of the file alone. One that cannot be read so may hold anything."""
    read = partial(store.backend.get_range, key)
    try:
        header = header_of(read)
        held = {name.partition("/")[0] for name in header}
        if key.startswith(keys.SEGMENTS):
            start, entry = header["photos"]
            held = set(read(start, entry["shape"][0] * _ID_BYTES).hex(" ", _ID_BYTES).split())
    except (ValueError, LookupError):
        return True
    return not held.isdisjoint(photos)


def _without(key: str, tensors: Tensors, photos: Collection[str]) -> Tensors:
    from viewcone.shared.index.segment import Segment  # it loads numba

    if key.startswith(keys.SEGMENTS):
        return flattened(unflattened(Segment, tensors).without(photos))
    return {name: each for name, each in tensors.items() if name.partition("/")[0] not in photos}
