"""A record that changes: written conditionally, and restored from its spare if damaged."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from pydantic import BaseModel

from viewcone.shared.errors import NotFoundError
from viewcone.shared.store import keys, seal
from viewcone.shared.store.backend import Versioned
from viewcone.shared.store.seal import LostObjectError
from viewcone.shared.store.store import Store, envelope_of, record_bytes

R = TypeVar("R", bound=BaseModel)
T = TypeVar("T")


# A record keeps the receipts of this many changes, by which each knows that it has been made.
RECEIPTS = 256


class Seen(NamedTuple, Generic[R]):
    record: R
    version: str | None
    receipts: Sequence[str] = ()


class Commit(NamedTuple):
    """A change that several processes may try to make, at any time, though it is wanted once."""

    receipt: str
    confirm: Callable[[], object]  # raises if it is no longer wanted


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


class MutableRecord(Generic[R]):
    """One record under `records/`. Its type's defaults are its value in a new store."""

    def __init__(self, key: str, kind: type[R]) -> None:
        self.key = key
        self._kind = kind
        self._last_seen: WeakKeyDictionary[Store, Seen[R]] = WeakKeyDictionary()

    def read(self, store: Store) -> R:
        """The present value: the same object while it is unchanged, and not to be mutated."""
        return self._current(store).record

    def change(
        self, store: Store, edit: Callable[[R], tuple[R, T]], commit: Commit | None = None
    ) -> T:
        """Apply `edit`, which returns the new record and a result, again if another writer won."""
        store.upgrade()
        store.go_live()
        receipt, before = commit.receipt if commit else keys.token(), self._current(store)
        while True:
            if commit:
                # After the read, so that whatever follows the job's end makes the write fail.
                commit.confirm()
            after, result = edit(before.record)
            if after == before.record or receipt in before.receipts:
                return result
            data = record_bytes(after, [*before.receipts, receipt][-RECEIPTS:])
            if not store.backend.put_if(self.key, data, before.version):
                before = self._current(store)
                # A write whose reply was lost, and that was sent again, fails on itself.
                if receipt not in before.receipts:
                    continue
            refresh_spare(store, self.key)
            return result

    def _current(self, store: Store) -> Seen[R]:
        seen = self._last_seen.get(store.whole)
        if seen and seen.version and seen.version == store.backend.version(self.key):
            return seen
        try:
            stored = read_or_restore(store, self.key, keys.spare(self.key))
        except NotFoundError:
            return Seen(self._kind(), None)
        found = envelope_of(self._kind).model_validate_json(stored.data)
        seen = self._last_seen[store.whole] = Seen(found.record, stored.version, found.receipts)
        return seen


def refresh_spare(store: Store, key: str) -> None:
    # Conditional, or a slow writer could bring back an older copy, with an erased photo in it.
    spare = keys.spare(key)
    while True:
        version = store.backend.version(spare)
        if store.backend.put_if(spare, read_or_restore(store, key, spare).data, version):
            return
