"""Finished work, kept in a folder, so that a run which was cut off goes on."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from viewcone.shared import hashes
from viewcone.shared.store.arrays import load_arrays, save_arrays
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.folder import FolderBackend
from viewcone.shared.store.store import Store

T = TypeVar("T")


class Cache:
    """Its keys know the photos, the seed and the variant, but not the code."""

    def __init__(self, folder: Path) -> None:
        self._store = Store(FolderBackend(folder / "arrays"))

    def get(self, kind: type[T], make: Callable[[], T], *inputs: object) -> T:
        """The dataclass of arrays that `make` gives for these inputs."""
        key = f"{kind.__name__.lower()}/{hashes.digest(*map(str, inputs))}"
        with suppress(LostObjectError):
            return load_arrays(self._store, key, kind)
        value = make()
        save_arrays(self._store, key, value)
        return value
