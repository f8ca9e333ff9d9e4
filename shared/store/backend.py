"""What a folder and an S3 bucket have in common."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from viewcone.shared.errors import UnavailableError

# How long after it was written a lease lets its holder delete.
LEASE_S = 10


class StoreFullError(UnavailableError):
    """A write found no room. Reading and deleting still work."""

    @classmethod
    def at(cls, location: str, cause: object) -> "StoreFullError":
        return cls(f"the store at {location} is full ({cause}): run `viewcone store reclaim`")


class Entry(NamedTuple):
    key: str
    size: int
    modified: float  # seconds since the epoch


class Versioned(NamedTuple):
    data: bytes
    version: str


class Backend(Protocol):
    """Bytes under keys. A write is whole or absent. An outage raises `UnavailableError`."""

    location: str

    def names(self, prefix: str) -> Iterator[str]:
        """Whatever lies just under `prefix`, folders too. Nothing if there is no such place."""

    def prepare(self) -> None:
        """Make the folder or bucket for a new store, readable only by its owner."""

    def get(self, key: str) -> Versioned | None: ...

    def get_range(self, key: str, start: int, size: int) -> bytes:
        """Fewer than `size` bytes where the object ends sooner, and none if it is missing."""

    def version(self, key: str) -> str | None:
        """A token that changes whenever the object does, or None if there is no object."""

    def put(self, key: str, data: bytes) -> None: ...

    def put_if(self, key: str, data: bytes, version: str | None) -> bool:
        """Write only if the object is at `version` (None: absent), and say whether it was."""

    def delete(self, key: str) -> None: ...

    def delete_leased(self, key: str, lease: Entry) -> bool:
        """Delete only while the lease holds, however late the call arrives, and say if it did."""

    def delete_under(self, prefix: str) -> None: ...

    def entries(self, prefix: str) -> Iterator[Entry]:
        """Every object at any depth under `prefix`, which is empty or ends with a slash."""
