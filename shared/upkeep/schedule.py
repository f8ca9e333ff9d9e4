"""When space is reclaimed without being asked for. All who use a store go by one mark in it."""

import time
from contextlib import suppress

from pydantic import BaseModel

from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.settings import Settings
from viewcone.shared.store import checksum, keys
from viewcone.shared.store.backend import StoreFullError
from viewcone.shared.store.store import Store, parse_record, record_bytes
from viewcone.shared.upkeep.promises import as_promised, make_promises


class LastReclaim(BaseModel):
    began: float  # seconds since the epoch
    published: str | None


def take_turn(store: Store, settings: Settings) -> bool:
    """Whether the caller is to reclaim now: once a period, and when a new model displaces one."""
    make_promises(store, settings)
    settings = as_promised(store, settings)
    # Reclaiming would make an export a live store, and shut earlier releases out of an old one.
    if not settings.reclaim_hours or store.export_of or not store.is_upgraded():
        return False
    registry, stored = REGISTRY.read(store), store.backend.get(keys.LAST_RECLAIM)
    if stored and checksum.is_intact(keys.LAST_RECLAIM, stored.data):
        last = parse_record(stored.data, LastReclaim)
        is_recent = abs(time.time() - last.began) < 3600 * settings.reclaim_hours  # clocks differ
        has_surplus = len(registry.models) > settings.keep_models + 1
        if is_recent and not (has_surplus and registry.published != last.published):
            return False
    mark = record_bytes(LastReclaim(began=time.time(), published=registry.published))
    with suppress(StoreFullError):
        return store.backend.put_if(keys.LAST_RECLAIM, mark, stored.version if stored else None)
    return True


def bring_forward(store: Store) -> None:
    store.backend.delete(keys.LAST_RECLAIM)
