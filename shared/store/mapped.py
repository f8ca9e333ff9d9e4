"""Large parts as files on this machine, which all its processes map and so share.

A bucket's part is copied into the cache, and a folder's is mapped where it lies. Either file is
checked against its checksum when it is first mapped, and again once anything has written to it.
"""

import fcntl
import mmap
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from weakref import WeakKeyDictionary

from viewcone.shared import hashes
from viewcone.shared.settings import read_settings
from viewcone.shared.store import checksum, keys
from viewcone.shared.store.arrays import tensors_in
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.file_lock import turn
from viewcone.shared.store.folder import PRIVATE, FolderBackend
from viewcone.shared.store.store import Store
from viewcone.shared.store.verified import is_verified, note_verified, state_of
from viewcone.shared.tensors import unflattened

T = TypeVar("T")

# A smaller part is simply read.
LEAST_MAPPED_BYTES = 256 << 10
# How long to wait for another process that is fetching a part, and may be frozen.
PATIENCE_S = 30
_LOCK, _PURGED = ".lock", ".purged"

# This process's mappings, each with its file's path and the state in which that was found intact.
_mappings: WeakKeyDictionary[mmap.mmap, tuple[str, str]] = WeakKeyDictionary()
_outdated = 0


def map_arrays(store: Store, key: str, kind: type[T]) -> T:
    while (data := _contents(store, key)) is None:
        pass
    return unflattened(kind, tensors_in(data))


def outdated_mappings() -> int:
    """How many files have changed or gone under this process. Map anew when it rises."""
    global _outdated
    for data, (path, state) in list(_mappings.items()):
        with suppress(OSError):
            if state_of(os.stat(path)) == state:  # noqa: PTH116
                continue
        _mappings.pop(data, None)
        _outdated += 1
    return _outdated


def check_cache(store: Store) -> Iterator[tuple[str, Path]]:
    """Read this machine's copies of the store's parts. Delete, and give, the damaged ones."""
    if isinstance(store.backend, FolderBackend):
        return
    for path in sorted(_folder_of(store).glob("*+*@*")):
        with suppress(FileNotFoundError):
            if not checksum.is_intact(_key_of(path), path.read_bytes()):
                path.unlink()
                yield _key_of(path), path


def purge_cache(store: Store, erasures: int) -> None:
    """Once for each erasure, delete the cached parts that the store has changed or deleted."""
    if not erasures:
        return
    folder = _folder_of(store)
    with suppress(OSError):
        if (folder / f"{_PURGED}{erasures}").exists():
            return
        for path in [each for each in folder.iterdir() if each.name != _LOCK]:
            key = _key_of(path)
            if not keys.is_own(key) or path != _entry(store, key, store.backend.version(key)):
                path.unlink(missing_ok=True)
        (folder / f"{_PURGED}{erasures}").touch()


def _contents(store: Store, key: str) -> bytes | mmap.mmap | None:
    """None if the part changed meanwhile."""
    backend = store.backend
    if not (version := backend.version(key)):
        raise LostObjectError(key)
    entry = _entry(store, key, version)
    is_cached = not isinstance(backend, FolderBackend) and os.path.exists(entry)  # noqa: PTH110
    data = None
    if is_cached or backend.get_range(key, LEAST_MAPPED_BYTES, 1):
        with suppress(OSError):  # no room for a cache, or no permission to write one
            if isinstance(backend, FolderBackend):
                data = _mapped(key, backend.path(key))
            else:
                data = _from_cache(store, key, entry)
    if data is None:
        return store.intact_bytes(key)
    # An erasure rewrites a part and then purges the caches. So either its purge finds this copy,
    # or this check finds the new version.
    if backend.version(key) == version:
        return data
    with suppress(OSError):
        entry.unlink()
    return None


def _from_cache(store: Store, key: str, entry: Path) -> mmap.mmap | None:
    with suppress(FileNotFoundError):
        if data := _mapped(key, str(entry)):
            return data
        entry.unlink()
    entry.parent.mkdir(PRIVATE, parents=True, exist_ok=True)
    staged = entry.with_name(keys.token())
    with turn(entry.with_name(_LOCK), PATIENCE_S):
        try:
            if not entry.exists():
                fetched = store.intact_bytes(key)
                _make_room(len(fetched))
                with staged.open("xb") as file:
                    file.write(fetched)
                    os.fsync(file.fileno())
                staged.replace(entry)
        finally:
            staged.unlink(missing_ok=True)
    return _mapped(key, str(entry))


def _mapped(key: str, path: str) -> mmap.mmap | None:
    """None if the file is damaged."""
    with open(path, "rb") as file:  # noqa: PTH123
        # The mapping keeps this lock, by which `_make_room` knows that the file is in use.
        fcntl.flock(file, fcntl.LOCK_SH)
        if not (status := os.fstat(file.fileno())).st_size:
            return None
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if not is_verified(cache := read_settings().cache, status):
        if not checksum.is_intact(key, data):
            return None
        note_verified(cache, status)
    _mappings[data] = path, state_of(status)
    return data


def _make_room(size: int) -> None:
    """Evict cached parts that no process has mapped: first those not used lately, oldest first."""
    settings, entries = read_settings(), []
    for path in settings.cache.glob(f"{'[0-9a-f]' * 16}/*+*@*"):
        with suppress(FileNotFoundError):
            entries.append((path.stat(), path))
    excess = size + sum(status.st_size for status, _ in entries) - settings.cache_gb * 1e9
    entries.sort(key=lambda it: (is_verified(settings.cache, it[0]), it[0].st_mtime))
    for status, path in entries:
        if excess > 0 and status.st_size:
            with suppress(OSError), path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                path.unlink()
                excess -= status.st_size


def _folder_of(store: Store) -> Path:
    return read_settings().cache / hashes.digest(store.id, store.backend.location)[:16]


def _key_of(entry: Path) -> str:
    return keys.PARTS + entry.name.partition("@")[0].replace("+", "/")


def _entry(store: Store, key: str, version: str | None) -> Path:
    name = key.removeprefix(keys.PARTS).replace("/", "+")
    return _folder_of(store) / f"{name}@{hashes.digest(version)[:16]}"
