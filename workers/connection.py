"""A task process's way to the store."""

from functools import cache

from viewcone.shared.catalogue.erasures import erasures_in, watch_erasures
from viewcone.shared.settings import Settings
from viewcone.shared.store.store import Store, open_store


@cache
def store_of(settings: Settings) -> Store:
    """This process's own connection, with its caches. Never call it before a fork."""
    store = open_store(settings, create=False)
    watch_erasures(store, erasures_in(store) or 0)
    return store
