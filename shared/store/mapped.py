"""Large parts as files on this machine, which all its processes map and so share.

A part is checked once for each version. From a bucket it is copied into the cache. A folder's is
mapped where it lies, and an empty file in the cache says that it has been checked.
"""

import fcntl
import mmap
import os
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from viewcone.shared import hashes
from viewcone.shared.settings import read_settings
from viewcone.shared.store import keys, seal
from viewcone.shared.store.arrays import tensors_in
from viewcone.shared.store.file_lock import turn
from viewcone.shared.store.folder import PRIVATE, FolderBackend
from viewcone.shared.store.seal import LostObjectError
from viewcone.shared.store.store import Store
from viewcone.shared.tensors import unflattened

T = TypeVar("T")

# A smaller part is simply read.
LEAST_MAPPED_BYTES = 256 << 10
# For another process that is fetching, and may be frozen.
PATIENCE_S = 30
_LOCK, _PURGED = ".lock", ".purged"


def map_arrays(store: Store, key: str, kind: type[T]) -> T:
    while (data := _contents(store, key)) is None:
        pass
    return unflattened(kind, tensors_in(data))


def purge_cache(store: Store, erasures: int) -> None:
    """Delete what the store has changed or deleted, unless that was done since this erasure."""
    if not erasures:
        return
    folder = _folder_of(store)
    with suppress(OSError):
        if (folder / f"{_PURGED}{erasures}").exists():
            return
        for path in [each for each in folder.iterdir() if each.name != _LOCK]:
            key = keys.PARTS + path.name.partition("@")[0].replace("+", "/")
            if not keys.is_own(key) or path != _entry(store, key, store.backend.version(key)):
                path.unlink(missing_ok=True)
        (folder / f"{_PURGED}{erasures}").touch()


def _contents(store: Store, key: str) -> bytes | mmap.mmap | None:
    """None if the part changed meanwhile."""
    backend = store.backend
    if not (version := backend.version(key)):
        raise LostObjectError(key)
    entry = _entry(store, key, version)
    if not os.path.exists(entry) and not backend.get_range(key, LEAST_MAPPED_BYTES, 1):  # noqa: PTH110
        return store.intact_bytes(key)
    try:
        if isinstance(backend, FolderBackend):
            data = _checked_in_place(store, key, backend.root / key, entry)
        else:
            data = _fetched(store, key, entry)
    except OSError:  # no room for a cache, or no leave to write one
        return store.intact_bytes(key)
    # An erasure rewrites a part and then purges the caches. Looking last, one of us sees it.
    if backend.version(key) == version:
        return data
    entry.unlink(missing_ok=True)
    return None


def _checked_in_place(store: Store, key: str, path: Path, entry: Path) -> bytes | mmap.mmap:
    data = _mapped(path)
    if not os.path.exists(entry):  # noqa: PTH110
        if not seal.is_intact(key, data):
            return store.intact_bytes(key)
        with suppress(OSError):
            entry.parent.mkdir(PRIVATE, parents=True, exist_ok=True)
            entry.touch()
    return data


def _fetched(store: Store, key: str, entry: Path) -> mmap.mmap:
    if not entry.exists():
        entry.parent.mkdir(PRIVATE, parents=True, exist_ok=True)
        staged = entry.with_name(keys.token())
        with turn(entry.with_name(_LOCK), PATIENCE_S):
            try:
                if not entry.exists():
                    data = store.intact_bytes(key)
                    _make_room(len(data))
                    with staged.open("xb") as file:
                        file.write(data)
                        os.fsync(file.fileno())
                    staged.replace(entry)
            finally:
                staged.unlink(missing_ok=True)
    os.utime(entry)
    return _mapped(entry)


def _mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        # The mapping keeps this lock, by which `_make_room` knows that the file is in use.
        fcntl.flock(file, fcntl.LOCK_SH)
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _make_room(size: int) -> None:
    """The files that were mapped longest ago go first, and none that is mapped now."""
    settings, entries = read_settings(), []
    for path in settings.cache.glob(f"{'[0-9a-f]' * 16}/*+*@*"):
        with suppress(FileNotFoundError):
            entries.append((path.stat(), path))
    excess = size + sum(status.st_size for status, _ in entries) - settings.cache_gb * 1e9
    for status, path in sorted(entries, key=lambda entry: entry[0].st_mtime):
        if excess > 0 and status.st_size:
            with suppress(OSError), path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                path.unlink()
                excess -= status.st_size


def _folder_of(store: Store) -> Path:
    return read_settings().cache / hashes.digest(store.id, store.backend.location)[:16]


def _entry(store: Store, key: str, version: str | None) -> Path:
    name = key.removeprefix(keys.PARTS).replace("/", "+")
    return _folder_of(store) / f"{name}@{hashes.digest(version)[:16]}"
