"""Keeping what was loaded from a store in memory, though never past an erasure."""

import time
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from viewcone.shared.catalogue.erasures import on_erasure
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.store.store import Store

P = ParamSpec("P")
T = TypeVar("T")
Loader = Callable[Concatenate[Store, P], T]

# A value that is unused for this long goes when another is asked for, as an old model should.
UNUSED_S = 60


def cached_until_erasure(size: int) -> Callable[[Loader[P, T]], Loader[P, T]]:
    """Like `lru_cache`, but it makes room before it loads: a model may take gigabytes."""

    def decorate(load: Loader[P, T]) -> Loader[P, T]:
        kept: dict[Hashable, tuple[float, T]] = {}  # by last use
        on_erasure(kept.clear)

        def make_room() -> None:
            for place, (key, (used, _)) in enumerate(reversed(list(kept.items())), start=1):
                if place >= size or used < time.monotonic() - UNUSED_S:
                    kept.pop(key, None)

        @wraps(load)
        def cached(store: Store, /, *args: P.args, **kwargs: P.kwargs) -> T:
            store = store.whole
            key = read_catalogue(store).erasures, store, args, *kwargs.items()
            known = kept.pop(key, None)
            make_room()
            value = known[1] if known else load(store, *args, **kwargs)
            kept[key] = time.monotonic(), value
            return value

        return cached

    return decorate
