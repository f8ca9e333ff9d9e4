"""Sending stalled jobs on again. The store says which are open; Redis only which look alive."""

import logging

from viewcone.shared.jobs import ledger
from viewcone.shared.settings import Settings
from viewcone.shared.store.store import Store
from viewcone.shared.upkeep.expiry import expire
from viewcone.workers.cluster import ClusterEngine

log = logging.getLogger(__name__)

EXPIRY_INTERVAL_S = 3600


class Reconciler:
    """Every worker calls these on its timers, and whichever gets the lease does the round."""

    def __init__(self, settings: Settings, store: Store, engine: ClusterEngine) -> None:
        self._settings, self._store, self._engine = settings, store, engine

    def expire(self) -> None:
        if self._engine.liveness.take_lease("expire", EXPIRY_INTERVAL_S):
            expire(self._store, self._settings)

    def restart_stalled(self) -> None:
        liveness = self._engine.liveness
        if not liveness.take_lease("reconcile", liveness.renewal_s * 0.9):
            return
        quiet = [job for job in ledger.open_job_ids(self._store) if not liveness.is_alive(job)]
        queued = liveness.queued_jobs() if quiet else set()
        # Asked again, as a message may have left its queue for a worker in between.
        stalled = [job for job in quiet if job not in queued and not liveness.is_alive(job)]
        for job in ledger.read_jobs(self._store, stalled):
            if job.has_ended:
                ledger.tidy(self._store, job)
            else:
                log.warning("job %s: stalled, so its work is sent again", job.id)
                self._engine.start(job, after_crash=True)
