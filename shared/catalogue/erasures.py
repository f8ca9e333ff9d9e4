"""Erased photos, and how a process forgets them. `upkeep/erasure.py` tells the whole story."""

import logging
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from viewcone.shared.catalogue.incoming import ERASED_PATH
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import Failure, ViewconeError
from viewcone.shared.store.mapped import purge_cache
from viewcone.shared.store.store import Store

log = logging.getLogger(__name__)

WATCH_INTERVAL_S = 2.0

_clearers: list[Callable[[], object]] = []
_erased: weakref.WeakKeyDictionary[Store, frozenset[str]] = weakref.WeakKeyDictionary()


@dataclass(frozen=True)
class Erased:
    """The ids and paths that an erasure takes out of jobs' requests and results."""

    photos: frozenset[str]
    paths: frozenset[str] = frozenset()
    # For a record that does not say which photo a path is, and whose paths may be relative.
    by_suffix: bool = False

    def path(self, path: str) -> str:
        is_suffix = self.by_suffix and any(each.endswith(f"/{path}") for each in self.paths)
        return ERASED_PATH if is_suffix or path in self.paths else path

    def failure(self, failure: Failure) -> Failure:
        error = failure.error
        for path in self.paths:
            error = error.replace(path, ERASED_PATH)
        return Failure(self.path(failure.photo), error)


def erased_photos(store: Store) -> frozenset[str]:
    """The ids of all erased photos. The set only grows, so it is read again only when it has."""
    stored = read_catalogue(store := store.whole).erased_photos
    if len(known := _erased.get(store, frozenset())) != len(stored):
        known = _erased[store] = frozenset(stored)
    return known


def on_erasure(clear: Callable[[], object]) -> None:
    """Register what empties a cache that may hold anything of a photo."""
    _clearers.append(clear)


def watch_erasures(store: Store, seen: int = 0) -> None:
    """Empty this process's caches soon after each erasure, for as long as it uses the store.

    `seen` is how many there were before anything was cached. Call this after any fork.
    """
    threading.Thread(target=_watch, args=(weakref.ref(store), seen), daemon=True).start()


def erasures_in(store: Store) -> int | None:
    """How many have ended, or None in an outage. This also drops pages cached before the last."""
    with suppress(ViewconeError):
        return read_catalogue(store).erasures
    return None


def _watch(watched: weakref.ref[Store], seen: int) -> None:
    while True:
        time.sleep(WATCH_INTERVAL_S)
        if not (store := watched()):
            return
        try:
            seen = _catch_up(store, seen)
        except Exception as error:  # it must go on, or no later erasure would reach this process
            log.warning("cannot look for erasures: %r", error)
        del store


def _catch_up(store: Store, seen: int) -> int:
    if (erasures := erasures_in(store)) is None:
        return seen
    if erasures != seen:
        for clear in _clearers:
            clear()
        log.info("caches emptied after an erasure")
    with suppress(ViewconeError):
        purge_cache(store, erasures)
    return erasures
