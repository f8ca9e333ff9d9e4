"""Making processes forget erased photos, even while no work comes their way."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from shared.catalogue.records import CATALOGUE
from shared.errors import ViewconeError
from shared.store.store import Store

log = logging.getLogger(__name__)

WATCH_INTERVAL_S = 2.0

_clearers: list[Callable[[], object]] = []


def on_erasure(clear: Callable[[], object]) -> None:
    """Register what empties a cache that may hold anything of a photo."""
    _clearers.append(clear)


def watch_erasures(store: Store) -> None:
    """From now on, empty this process's caches soon after each erasure. Call it after any fork."""
    threading.Thread(target=_watch, args=(store, _erasures(store)), daemon=True).start()


def _watch(store: Store, seen: int | None) -> None:
    while True:
        time.sleep(WATCH_INTERVAL_S)
        if (erasures := _erasures(store)) not in (None, seen):
            seen = erasures
            for clear in _clearers:
                clear()
            log.info("caches emptied after an erasure")


def _erasures(store: Store) -> int | None:
    # Reading also replaces the catalogue that this process remembers.
    with suppress(ViewconeError):
        return CATALOGUE.read(store).erasures
    return None
