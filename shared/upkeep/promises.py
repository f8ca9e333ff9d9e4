"""A setting that keeps more than its default is stored, and binds processes that do not set it.

Otherwise a command in another shell, or a worker on another machine, would reclaim what a server
has promised to keep.
"""

import time
from collections.abc import Callable
from contextlib import suppress

from pydantic import BaseModel

from viewcone.shared.settings import Settings
from viewcone.shared.store import keys
from viewcone.shared.store.backend import StoreFullError
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.store import Store

# By setting, whether a value keeps more than the default does.
KEEPS_MORE: dict[str, Callable[[float, float], bool]] = {
    "job_days": lambda value, default: value > default,
    "keep_models": lambda value, default: value > default,
    "reclaim_hours": lambda value, default: not value,
}
RENEWAL_S, LIFETIME_S = 3600, 7 * 24 * 3600


class Promise(BaseModel):
    value: int | float
    renewed: float  # seconds since the epoch


def make_promises(store: Store, settings: Settings) -> None:
    for name, keeps_more in KEEPS_MORE.items():
        value = getattr(settings, name)
        is_wanted = keeps_more(value, Settings.model_fields[name].default) and not store.export_of
        if is_wanted and _promised(store, name, RENEWAL_S) != value:
            with suppress(StoreFullError):
                store.save(keys.PROMISES + name, Promise(value=value, renewed=time.time()))


def as_promised(store: Store, settings: Settings) -> Settings:
    unset = sorted(KEEPS_MORE.keys() - settings.model_fields_set)
    found = {name: _promised(store, name, LIFETIME_S) for name in unset}
    return settings.model_copy(update={name: it for name, it in found.items() if it is not None})


def _promised(store: Store, name: str, within_s: float) -> float | None:
    with suppress(LostObjectError):
        promise = store.load(keys.PROMISES + name, Promise)
        if promise.renewed > time.time() - within_s:
            return promise.value
    return None
