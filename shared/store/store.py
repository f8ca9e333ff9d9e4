"""Checked reads and writes of photos and JSON records, over either backend."""

import secrets
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel

from viewcone.shared.errors import BadInputError
from viewcone.shared.settings import Settings
from viewcone.shared.store import keys, seal
from viewcone.shared.store.backend import Backend
from viewcone.shared.store.folder import FolderBackend
from viewcone.shared.store.seal import LostObjectError

R = TypeVar("R", bound=BaseModel)

# Up to this many keys of one folder are asked for singly; for more, one listing is cheaper.
SINGLE_LOOKUPS = 16


class Marker(BaseModel):
    """Says that this is a store, in which format, and tells it from others on the same broker."""

    id: str


class Envelope(BaseModel, Generic[R]):
    seal: str
    record: R


def record_bytes(record: BaseModel) -> bytes:
    body = record.model_dump_json().encode()
    return seal.sealed(b'{"seal":"%b","record":%b}' % (seal.BLANK.encode(), body))


def parse_record(data: bytes, kind: type[R]) -> R:
    return Envelope[kind].model_validate_json(data).record  # type: ignore[valid-type]


class Store:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        backend.prepare()
        self.id = self._marker().id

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
        if stored and keys.photo_id(stored.data) == photo:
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
                found.update(group.intersection(self.keys_under(folder)))
        return found

    def keys_under(self, prefix: str) -> list[str]:
        return [entry.key for entry in self.backend.entries(prefix)]

    def _marker(self) -> Marker:
        while True:
            try:
                return self.load(keys.MARKER, Marker)
            except LostObjectError:
                marker = Marker(id=secrets.token_hex(8))
                self.backend.put_if(keys.MARKER, record_bytes(marker), None)


def is_sound(key: str, data: bytes) -> bool:
    """A photo's key ends with its own hash, and everything else carries a seal."""
    return seal.is_intact(key, data) or keys.last_name(key) == keys.photo_id(data)


def open_store(settings: Settings) -> Store:
    return Store(backend_at(settings.store, settings))


def backend_at(location: str, settings: Settings) -> Backend:
    if location.startswith("s3://"):
        from viewcone.shared.store.s3 import (
            S3Backend,  # a folder store need not wait for this import
        )

        return S3Backend(location, settings)
    if "://" in location:
        raise BadInputError(f"{location}: a store is a folder or s3://bucket[/prefix]")
    return FolderBackend(Path(location).expanduser().absolute())
