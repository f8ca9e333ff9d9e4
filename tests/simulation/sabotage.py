"""Fixes taken out again, to show that the simulation finds what they fixed."""

from unittest.mock import patch

from viewcone.coordinator.actions import ingesting
from viewcone.shared.jobs import runner
from viewcone.shared.store.changing import Commit
from viewcone.shared.store.keys import token

SABOTAGES = {
    # An upload takes an original for stored that a reclaim is about to delete.
    "upload-lease": lambda: patch.object(ingesting, "wait_out_leases", lambda store: None),
    # A training does the same with a model's parts.
    "training-lease": lambda: patch.object(runner, "wait_out_leases", lambda store: None),
    # A worker that wakes up makes its job's change again.
    "commit": lambda: patch.object(runner, "Commit", lambda *_: Commit(token(), lambda: None)),
}
