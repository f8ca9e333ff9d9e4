"""Arrays that take a while to make, and that a machine therefore keeps for its next process."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from viewcone.shared.errors import NewerFormatError
from viewcone.shared.settings import read_settings
from viewcone.shared.store import checksum, keys
from viewcone.shared.store.arrays import encoded, tensors_in
from viewcone.shared.store.folder import PRIVATE
from viewcone.shared.tensors import flattened, unflattened

T = TypeVar("T")


def kept_on_this_machine(name: str, version: str, kind: type[T], make: Callable[[], T]) -> T:
    """One version of each name is kept. It is made again if it is missing or damaged."""
    path = read_settings().cache / name / version
    with suppress(OSError, NewerFormatError):
        if checksum.is_intact(name, data := path.read_bytes()):
            return unflattened(kind, tensors_in(data))
    value, staged = make(), path.with_name(keys.token())
    with suppress(OSError):  # no room for a cache, or no permission to write one
        path.parents[1].mkdir(PRIVATE, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        for other in set(path.parent.iterdir()) - {path}:
            other.unlink(missing_ok=True)
        try:
            staged.write_bytes(encoded(flattened(value)))
            staged.replace(path)
        finally:
            staged.unlink(missing_ok=True)
    return value
