"""Checked reads and writes of photos and JSON records, over either backend."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel
from pydantic_core import to_json

from viewcone.shared import hashes
from viewcone.shared.errors import BadInputError, NotFoundError
from viewcone.shared.settings import Settings
from viewcone.shared.store import checksum, keys, suitability
from viewcone.shared.store.backend import Backend, Entry
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.folder import FolderBackend
from viewcone.shared.store.scope import Scope

log = logging.getLogger(__name__)

R = TypeVar("R", bound=BaseModel)

# Up to this many keys of one folder are asked for singly; for more, one listing is cheaper.
SINGLE_LOOKUPS = 16


class Marker(BaseModel):
    """Says that this is a store, in which format, and tells it from others on the same broker."""

    id: str
    # Only in an export: its store's id, and a token of the one process that may update it.
    export_of: str | None = None
    exporter: str | None = None


class Envelope(BaseModel, Generic[R]):
    seal: str  # the name under which the checksum is stored
    record: R
    receipts: Sequence[str] = ()  # of the latest changes


class NoStoreError(NotFoundError):
    pass


def record_bytes(record: BaseModel, receipts: Sequence[str] = ()) -> bytes:
    envelope = {"seal": checksum.BLANK, "record": record, "receipts": receipts}
    return checksum.checksummed(to_json(envelope))


def parse_record(data: bytes, kind: type[R]) -> R:
    return envelope_of(kind).model_validate_json(data).record


@cache  # pydantic holds these only weakly, and takes milliseconds to make one again
def envelope_of(kind: type[R]) -> type[Envelope[R]]:
    return Envelope[kind]  # type: ignore[valid-type]


class Store:
    scope: Scope = ()

    def __init__(self, backend: Backend, create: bool = True, export_of: str | None = None) -> None:
        self.backend = backend
        marker = self._marker(create, export_of)
        record = parse_record(marker, Marker)
        self.id, self.export_of = record.id, record.export_of
        self._is_upgraded = marker == checksum.in_current_format(marker)
        self.was_changed = False  # by this process, or a job that it waited for

    @property
    def whole(self) -> "Store":
        return self

    def within(self, scope: Scope) -> "Store":
        """The same store, whose catalogue and jobs have nothing from outside the scope."""
        return _ScopedStore(self.whole, (*self.scope, *scope)) if scope else self

    def go_live(self) -> None:
        """Make an export a store of its own, so that no later export overwrites changes to it."""
        if self.export_of:
            log.warning("This export is now a store of its own: no later export will update it.")
            self.save(keys.MARKER, Marker(id=self.id))
            self.export_of = None

    def is_upgraded(self) -> bool:
        if not self._is_upgraded and (stored := self.backend.get(keys.MARKER)):
            is_intact = checksum.is_intact(keys.MARKER, stored.data)
            self._is_upgraded = is_intact and stored.data == checksum.in_current_format(stored.data)
        return self._is_upgraded

    def upgrade(self) -> None:
        """Shut out earlier releases, which would not keep to this one's rules.

        Whatever changes a store calls this first. Reading one, or asking it about a photo, leaves
        it in its format.
        """
        self.was_changed = True
        if self._is_upgraded:
            return
        suitability.require_conditional_writes(self.backend)
        log.warning(
            "Moving the store to format %s: earlier releases now refuse it.", checksum.FORMAT
        )
        for key in (*self.keys_under(keys.RECORDS), keys.MARKER):
            while (stored := self.backend.get(key)) and checksum.is_intact(key, stored.data):
                if self.backend.put_if(
                    key, checksum.in_current_format(stored.data), stored.version
                ):
                    break
        self._is_upgraded = True

    def intact_bytes(self, key: str) -> bytes:
        """An object's bytes. A damaged one is deleted, so that the next build makes it again."""
        stored = self.backend.get(key)
        if stored and is_sound(key, stored.data):
            return stored.data
        if stored:
            self.backend.delete(key)
        raise LostObjectError(key)

    def save(self, key: str, record: BaseModel) -> None:
        self.backend.put(key, record_bytes(record))

    def load(self, key: str, kind: type[R]) -> R:
        return parse_record(self.intact_bytes(key), kind)

    def original(self, photo: str) -> bytes:
        """A photo as it was ingested. Damaged bytes are moved aside, for an ingest to replace."""
        key = keys.original(photo)
        stored = self.backend.get(key)
        if stored and hashes.photo_id(stored.data) == photo:
            return stored.data
        if stored:
            # They may be all that is left of the photo.
            self.backend.put(keys.DAMAGED + photo, stored.data)
            self.backend.delete(key)
        raise LostObjectError(key)

    def has(self, key: str) -> bool:
        return self.backend.version(key) is not None

    def existing(self, wanted: Iterable[str]) -> set[str]:
        by_folder: dict[str, set[str]] = defaultdict(set)
        for key in wanted:
            by_folder[key.removesuffix(keys.last_name(key))].add(key)
        found: set[str] = set()
        for folder, group in by_folder.items():
            if len(group) <= SINGLE_LOOKUPS:
                found.update(filter(self.has, group))
            else:
                found.update(group.intersection(each.key for each in self.backend.entries(folder)))
        return found

    def entries(self, prefix: str) -> list[Entry]:
        """Only what Viewcone can have written, so that nothing else is ever judged or deleted."""
        return [entry for entry in self.backend.entries(prefix) if keys.is_own(entry.key)]

    def keys_under(self, prefix: str) -> list[str]:
        return [entry.key for entry in self.entries(prefix)]

    def _marker(self, create: bool, export_of: str | None) -> bytes:
        backend = self.backend
        while True:
            # Looked for first: the marker comes before whatever else a new store is given.
            occupant = suitability.first_occupant(backend)
            stored = backend.get(keys.MARKER) if occupant else None
            if stored and checksum.is_intact(keys.MARKER, stored.data):
                return stored.data
            has_lost_its_marker = stored or (occupant and self.has(keys.CATALOGUE))
            if occupant and not has_lost_its_marker:
                raise BadInputError(
                    f"{backend.location} is not a store, and not empty, as it holds '{occupant}': "
                    "name a store, or a new place for one"
                )
            if not occupant and not create:
                raise NoStoreError(
                    f"there is no store at {backend.location}: check the name, "
                    "or run `viewcone ingest` to start one"
                )
            if not occupant:
                backend.prepare()
            suitability.require_conditional_writes(backend)
            marker = record_bytes(
                Marker(id=keys.token(), export_of=None if occupant else export_of)
            )
            backend.put_if(keys.MARKER, marker, stored.version if stored else None)


class _ScopedStore(Store):
    """It shares the whole store's `__dict__`, and so all its state but these two slots."""

    __slots__ = "_whole", "scope"

    def __init__(self, whole: Store, scope: Scope) -> None:
        self.__dict__, self._whole, self.scope = whole.__dict__, whole, tuple(dict.fromkeys(scope))

    @property
    def whole(self) -> Store:
        return self._whole


def is_sound(key: str, data: bytes) -> bool:
    """A photo's key holds its own hash, and everything else carries a checksum."""
    return checksum.is_intact(key, data) or hashes.photo_id(data) in key.split("/")


def open_store(settings: Settings, create: bool = True) -> Store:
    store = Store(backend_at(settings.store, settings), create)
    if create:
        store.go_live()
    return store


def backend_at(location: str, settings: Settings) -> Backend:
    if location.startswith("s3://"):
        # Imported here, so that a store in a folder need not wait for it.
        from viewcone.shared.store.s3 import S3Backend

        return S3Backend(location, settings)
    if "://" in location:
        raise BadInputError(f"{location}: a store is a folder or s3://bucket[/prefix]")
    return FolderBackend(Path(location).expanduser().absolute())
