"""What goes with time alone."""

import sys

from viewcone.shared.jobs.expiry import expire_jobs
from viewcone.shared.settings import Settings
from viewcone.shared.store.store import Store


def expire(store: Store, settings: Settings) -> None:
    """Old jobs, and with a labelling the photos of its pile that were never ingested."""
    if "label" in expire_jobs(store, settings):
        from viewcone.shared.upkeep.reclaim import reclaim  # it loads OpenCV

        reclaim(store, settings, keep_models=sys.maxsize)
