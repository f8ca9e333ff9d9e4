"""How much a store holds."""

import shutil
import threading
import time

from pydantic import BaseModel

from viewcone.shared.store import keys
from viewcone.shared.store.folder import FolderBackend
from viewcone.shared.store.store import Store

KINDS = {
    "photos": (keys.ORIGINALS, keys.DAMAGED, keys.INBOX),
    "features": (keys.PER_PHOTO,),
    "models": (keys.PARTS, keys.WEIGHTS, keys.MANIFESTS, keys.SNAPSHOTS),
}
# Measuring lists the whole store, so a result is kept this many times as long as that took.
LIFETIME = 20


class Space(BaseModel):
    """In bytes."""

    used: int
    photos: int  # as they were given, visitors' too
    features: int  # and thumbnails
    models: int
    other: int  # the catalogue, jobs and the like
    free: int | None  # on a folder's disk; a bucket does not say


def measure_space(store: Store) -> Space:
    sizes = dict.fromkeys([*KINDS, "other"], 0)
    for key, size, _ in store.backend.entries(""):
        if keys.is_own(key):
            sizes[next((it for it in KINDS if key.startswith(KINDS[it])), "other")] += size
    backend = store.backend
    free = shutil.disk_usage(backend.root).free if isinstance(backend, FolderBackend) else None
    return Space(used=sum(sizes.values()), free=free, **sizes)


class SpaceGauge:
    def __init__(self, store: Store) -> None:
        self._store, self._measuring = store, threading.Lock()
        self._last: Space | None = None
        self._good_until = 0.0

    def read(self) -> Space:
        with self._measuring:
            if not self._last or time.monotonic() > self._good_until:
                began = time.monotonic()
                self._last = measure_space(self._store)
                self._good_until = began + LIFETIME * (time.monotonic() - began)
            return self._last
