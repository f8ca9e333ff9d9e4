"""A little room that a store holds back, as reclaim must write before it may delete."""

import secrets

from viewcone.shared.store import keys
from viewcone.shared.store.store import Store

RESERVE_BYTES = 128 << 10


def keep_reserve(store: Store) -> None:
    if not store.has(keys.RESERVE):
        # Random, as a file system may compress.
        store.backend.put(keys.RESERVE, secrets.token_bytes(RESERVE_BYTES))
