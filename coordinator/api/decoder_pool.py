"""The processes that decode photos and parse uploads, so that the server's own never does."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from typing import TypeVar

from viewcone.coordinator.actions.thumbnails import THUMBNAIL, Thumbnail, reduced, thumbnail_of
from viewcone.coordinator.inputs.readers import Readers
from viewcone.coordinator.service import Service
from viewcone.shared.feedback.inbox import photo_bytes
from viewcone.shared.photos.header import Header, read_header
from viewcone.shared.settings import Settings
from viewcone.shared.store import keys
from viewcone.shared.store.arrays import load_arrays
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.scope import Scope
from viewcone.shared.store.store import Store
from viewcone.workers.connection import store_of

T = TypeVar("T")

UPLOAD_PROCESSES = 2


class DecoderPool:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._scope: Scope = ()
        self._photos = Readers()
        # An upload may take long, and a thumbnail should not wait for it.
        self._uploads = Readers(UPLOAD_PROCESSES)

    def within(self, scope: Scope) -> "DecoderPool":
        """The same processes, whose actions get the store within this scope."""
        view = copy(self)
        view._scope = (*self._scope, *scope)
        return view

    def thumbnail(self, photo: str) -> bytes:
        """A stored photo as a small upright JPEG with no metadata, made when first asked for."""
        with suppress(LostObjectError):
            key = keys.per_photo(THUMBNAIL, photo)
            return load_arrays(self._service.store, key, Thumbnail).jpeg.tobytes()
        return self.act(thumbnail_of, photo)

    def inbox_thumbnail(self, photo: str) -> bytes:
        """This thumbnail is never stored, so that it cannot outlast its photo."""
        return self.act(_make_inbox_thumbnail, photo)

    def draw(self, data: bytes) -> tuple[bytes, Header]:
        return self.run(_drawn, data)

    def act(self, action: Callable[..., T], *arguments: object) -> T:
        """Run an action that decodes photos. Its first argument will be the store."""
        return self.run(_on_store, self._service.settings, self._scope, action, *arguments)

    def run(self, function: Callable[..., T], *arguments: object) -> T:
        return self._photos.run(function, *arguments)

    def deliver(self, action: Callable[..., T], *arguments: object) -> T:
        """Like `act`, for a slow action, such as reading an upload or building a pack."""
        return self._uploads.run(_on_store, self._service.settings, self._scope, action, *arguments)

    def parse(self, parser: Callable[..., T], table: bytes, *arguments: object) -> T:
        return self._uploads.parse(parser, table, *arguments)

    def close(self) -> None:
        self._photos.close()
        self._uploads.close()


def _on_store(settings: Settings, scope: Scope, action: Callable[..., T], *arguments: object) -> T:
    return action(store_of(settings).within(scope), *arguments)


def _drawn(data: bytes) -> tuple[bytes, Header]:
    return reduced(data), read_header(data)


def _make_inbox_thumbnail(store: Store, photo: str) -> bytes:
    return reduced(photo_bytes(store, photo))
