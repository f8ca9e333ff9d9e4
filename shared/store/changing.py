"""A record that changes: written conditionally, and restored from its spare if damaged."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from pydantic import BaseModel

from viewcone.shared.errors import NotFoundError
from viewcone.shared.store import keys, seal
from viewcone.shared.store.backend import Versioned
from viewcone.shared.store.seal import LostObjectError
from viewcone.shared.store.store import Store, parse_record, record_bytes

R = TypeVar("R", bound=BaseModel)
T = TypeVar("T")


class Seen(NamedTuple, Generic[R]):
    record: R
    version: str | None


def read_or_restore(store: Store, key: str, spare_key: str) -> Versioned:
    """A record's intact bytes, put back from its spare if need be."""
    while True:
        stored = store.backend.get(key)
        if stored and seal.is_intact(key, stored.data):
            return stored
        spare = store.backend.get(spare_key)
        if not stored and not spare:
            raise NotFoundError(f"the store has no {key}")
        if not spare or not seal.is_intact(spare_key, spare.data):
            raise LostObjectError(key)
        store.backend.put_if(key, spare.data, stored.version if stored else None)


class ChangingRecord(Generic[R]):
    """One record under `records/`. Its type's defaults are its value in a new store."""

    def __init__(self, key: str, kind: type[R]) -> None:
        self.key = key
        self._kind = kind
        self._last_seen: WeakKeyDictionary[Store, Seen[R]] = WeakKeyDictionary()

    def read(self, store: Store) -> R:
        """The present value: the same object while it is unchanged, and not to be mutated."""
        return self._current(store).record

    def change(self, store: Store, edit: Callable[[R], tuple[R, T]]) -> T:
        """Apply `edit`, which returns the new record and a result, again if another writer won."""
        while True:
            before = self._current(store)
            after, result = edit(before.record)
            if after == before.record:
                return result
            if store.backend.put_if(self.key, record_bytes(after), before.version):
                refresh_spare(store, self.key)
                return result

    def _current(self, store: Store) -> Seen[R]:
        seen = self._last_seen.get(store)
        if seen and seen.version and seen.version == store.backend.version(self.key):
            return seen
        try:
            stored = read_or_restore(store, self.key, keys.spare(self.key))
        except NotFoundError:
            return Seen(self._kind(), None)
        seen = self._last_seen[store] = Seen(parse_record(stored.data, self._kind), stored.version)
        return seen


def refresh_spare(store: Store, key: str) -> None:
    # Writers may overtake each other here, so each makes sure that it copied the latest.
    while True:
        stored = read_or_restore(store, key, keys.spare(key))
        store.backend.put(keys.spare(key), stored.data)
        if store.backend.version(key) == stored.version:
            return
