"""Making processes forget erased photos, whether they are at work or idle."""

import logging
import threading
import time
import weakref
from collections.abc import Callable, Iterable
from contextlib import suppress

from viewcone.shared.catalogue.records import CATALOGUE
from viewcone.shared.errors import ViewconeError
from viewcone.shared.store import keys
from viewcone.shared.store.store import Store

log = logging.getLogger(__name__)

WATCH_INTERVAL_S = 2.0

_clearers: list[Callable[[], object]] = []


def on_erasure(clear: Callable[[], object]) -> None:
    """Register what empties a cache that may hold anything of a photo."""
    _clearers.append(clear)


def delete_late_uploads(store: Store, photos: Iterable[str]) -> frozenset[str]:
    """Delete and return those that were erased during their upload, too early for the sweep."""
    erased = CATALOGUE.read(store).erased_photos.intersection(photos)
    for photo in erased:
        store.backend.delete(keys.original(photo))
    return erased


def watch_erasures(store: Store, seen: int = 0) -> None:
    """Empty this process's caches soon after each erasure, for as long as it uses the store.

    `seen` is how many there were before anything was cached. Call this after any fork.
    """
    threading.Thread(target=_watch, args=(weakref.ref(store), seen), daemon=True).start()


def erasures_in(store: Store) -> int | None:
    """None in an outage. Reading also replaces the catalogue that this process remembers."""
    with suppress(ViewconeError):
        return CATALOGUE.read(store).erasures
    return None


def _watch(watched: weakref.ref[Store], seen: int) -> None:
    while True:
        time.sleep(WATCH_INTERVAL_S)
        if not (store := watched()):
            return
        erasures = erasures_in(store)
        del store
        if erasures is not None and erasures != seen:
            seen = erasures
            for clear in _clearers:
                clear()
            log.info("caches emptied after an erasure")
