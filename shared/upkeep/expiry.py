"""What goes with time alone."""

from viewcone.shared.jobs.expiry import expire_jobs
from viewcone.shared.settings import Settings
from viewcone.shared.store.store import Store
from viewcone.shared.upkeep.schedule import bring_forward


def expire(store: Store, settings: Settings) -> None:
    """Old jobs. The photos of a labelling's pile that were never ingested soon follow it."""
    if "label" in expire_jobs(store, settings):
        bring_forward(store)
