"""A record that changes: written conditionally, and restored from its replica if damaged."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from pydantic import BaseModel

from viewcone.shared.errors import NotFoundError
from viewcone.shared.store import checksum, keys
from viewcone.shared.store.backend import Versioned
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.store import Store, envelope_of, record_bytes

R = TypeVar("R", bound=BaseModel)
T = TypeVar("T")


# A record keeps the receipts of its latest changes, so that a retried change is not made twice.
RECEIPTS = 256


class RecordVersion(NamedTuple, Generic[R]):
    record: R
    version: str | None
    receipts: Sequence[str] = ()


class Commit(NamedTuple):
    """A change that several processes may try to make, at any time, though it is wanted once."""

    receipt: str
    confirm: Callable[[], object]  # raises if it is no longer wanted


def read_or_restore(store: Store, key: str, replica_key: str) -> Versioned:
    """A record's intact bytes, put back from its replica if need be."""
    while True:
        stored = store.backend.get(key)
        if stored and checksum.is_intact(key, stored.data):
            return stored
        replica = store.backend.get(replica_key)
        if not stored and not replica:
            raise NotFoundError(f"the store has no {key}")
        if not replica or not checksum.is_intact(replica_key, replica.data):
            raise LostObjectError(key)
        store.backend.put_if(key, replica.data, stored.version if stored else None)


class MutableRecord(Generic[R]):
    """One record under `records/`. Its type's defaults are its value in a new store."""

    def __init__(self, key: str, kind: type[R]) -> None:
        self.key = key
        self._kind = kind
        self._last_seen: WeakKeyDictionary[Store, RecordVersion[R]] = WeakKeyDictionary()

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
                # A write that succeeded but lost its reply is sent again, and then looks refused.
                if receipt not in before.receipts:
                    continue
            refresh_replica(store, self.key)
            return result

    def _current(self, store: Store) -> RecordVersion[R]:
        seen = self._last_seen.get(store.whole)
        if seen and seen.version and seen.version == store.backend.version(self.key):
            return seen
        try:
            stored = read_or_restore(store, self.key, keys.replica(self.key))
        except NotFoundError:
            return RecordVersion(self._kind(), None)
        found = envelope_of(self._kind).model_validate_json(stored.data)
        seen = self._last_seen[store.whole] = RecordVersion(
            found.record, stored.version, found.receipts
        )
        return seen


def refresh_replica(store: Store, key: str) -> None:
    # Conditional, or a slow writer could bring back an older copy, with an erased photo in it.
    replica = keys.replica(key)
    while True:
        version = store.backend.version(replica)
        if store.backend.put_if(replica, read_or_restore(store, key, replica).data, version):
            return
