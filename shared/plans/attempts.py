"""Finding out what crashes a process, which leaves no chance to report it."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel

from viewcone.shared import hashes
from viewcone.shared.errors import ViewconeError
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.store import Store

# Attempts are counted only after a first crash. A harmless photo is unlikely to meet three more.
MOST_ATTEMPTS = 3


class CrashesError(ViewconeError):
    pass


class Attempts(BaseModel):
    unfinished: int = 0


@contextmanager
def counted_attempt(store: Store, job_id: str, subject: str) -> Iterator[None]:
    """Leave a mark that only a crash fails to clear, and refuse once there are too many."""
    key = keys.job_work(job_id, f"attempts/{hashes.digest(subject)}")
    try:
        unfinished = store.load(key, Attempts).unfinished
    except LostObjectError:
        unfinished = 0
    if unfinished >= MOST_ATTEMPTS:
        raise CrashesError(f"it crashed its process {unfinished + 1} times, and was set aside")
    store.save(key, Attempts(unfinished=unfinished + 1))
    try:
        yield
    finally:
        store.backend.delete(key)
