"""How deleting unused objects and starting to use them keep out of each other's way.

A deleter takes a lease, and only then looks at what is in use. A user records what it needs, and
only then waits out the leases that exist. So either the deleter sees the record, or the user sees
the deletions. The backend enforces a lease's end, so a deleter that was paused can do no harm.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from viewcone.shared.errors import UnavailableError
from viewcone.shared.store import keys
from viewcone.shared.store.backend import LEASE_S, Entry
from viewcone.shared.store.reserve import keep_reserve
from viewcone.shared.store.store import Marker, Store

# For a deletion that the server began just in time.
GRACE_S = 2
LOOK_INTERVAL_S = 0.1


@contextmanager
def lease(store: Store) -> Iterator[Entry]:
    folder = f"{keys.LEASES}{keys.token()}/"
    # Read back, as its time must be by the store's clock.
    while not (written := store.entries(folder)):
        store.backend.put(folder + "lease", b"")
    yield written[0]
    # After an error a deletion may still be on its way, so the lease is left to run out.
    store.backend.delete_under(folder)


@contextmanager
def reserving(store: Store, job_id: str) -> Iterator[Callable[[], None]]:
    """Keep from reclaim the photos and snapshots that no record mentions yet.

    Yields a function that renews the mark. A mark that is not renewed expires after some hours.
    """

    def mark() -> None:
        store.save(keys.UPLOADS + job_id, Marker(id=job_id))

    keep_reserve(store)  # what follows may fill the disk
    mark()
    try:
        wait_out_leases(store)
        yield mark
    finally:
        with suppress(UnavailableError):
            store.backend.delete(keys.UPLOADS + job_id)


def wait_out_leases(store: Store) -> None:
    """Afterwards, nothing that is on record by now will be deleted."""
    held = store.keys_under(keys.LEASES)
    run_out_at = time.monotonic() + LEASE_S + GRACE_S
    for key in held:
        while store.has(key) and time.monotonic() < run_out_at:
            time.sleep(LOOK_INTERVAL_S)
        store.backend.delete_under(key.removesuffix(keys.last_name(key)))
