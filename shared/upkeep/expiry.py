"""What goes with time alone."""

from viewcone.shared.jobs.expiry import expire_jobs
from viewcone.shared.settings import Settings
from viewcone.shared.store.store import Store
from viewcone.shared.upkeep.schedule import bring_forward


def expire(store: Store, settings: Settings) -> None:
    """Delete old jobs. A labelling job leaves unused photos, so it brings reclaim forward."""
    if "label" in expire_jobs(store, settings):
        bring_forward(store)
