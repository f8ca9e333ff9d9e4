"""Fixes taken out again, to show that the simulation finds what they fixed."""

from contextlib import contextmanager, nullcontext
from unittest.mock import patch

from tests.simulation.backends import Bucket
from viewcone.coordinator.actions import ingest
from viewcone.coordinator.actions.sync import Survey
from viewcone.shared import hashes
from viewcone.shared.catalogue import returns
from viewcone.shared.jobs import runner
from viewcone.shared.photos import presence
from viewcone.shared.store import leases
from viewcone.shared.store.keys import token
from viewcone.shared.store.mutable_record import Commit
from viewcone.shared.upkeep import reclaim


@contextmanager
def without_leases():
    """Reclaim decides once, and nobody waits for it."""

    def once(method):
        def call(in_use, store):
            vars(in_use)[method.__name__] = lambda store: None
            method(in_use, store)

        return patch.object(reclaim.InUse, method.__name__, call)

    with (
        once(reclaim.InUse.survey),
        once(reclaim.InUse.add_models),
        patch.object(reclaim, "lease", nullcontext),
        patch.object(Bucket, "delete_leased", lambda bucket, key, _: bucket.delete(key) or True),
        patch.object(leases, "wait_out_leases", lambda store: None),
        patch.object(runner, "wait_out_leases", lambda store: None),
    ):
        yield


def without_receipts():
    """A worker that wakes up makes its job's change again."""
    return patch.object(runner, "Commit", lambda *_: Commit(token(), lambda: None))


SABOTAGES = {
    "leases": without_leases,
    "receipts": without_receipts,
    # A file that returns is new.
    "returns": lambda: patch.object(returns, "_record", lambda *_: None),
    # A folder is known only by its path.
    "moves": lambda: patch.object(Survey, "_has_left", lambda *_: False),
    # A file that is not seen is gone.
    "stubs": lambda: patch.object(presence, "without_stub", lambda name: name),
    # An erased photo is known only by its whole file.
    "pictures": lambda: patch.object(ingest, "picture_id", hashes.photo_id),
}
