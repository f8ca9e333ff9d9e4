"""Reclaiming beside a server or a worker, whenever it is due."""

import logging
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, suppress

from viewcone.shared.settings import Settings
from viewcone.shared.store.store import Store, open_store
from viewcone.shared.upkeep.reclaim import ReclaimReport, reclaim
from viewcone.shared.upkeep.schedule import take_turn
from viewcone.workers.pool import PoolClosedError, Slot

log = logging.getLogger(__name__)

LOOK_INTERVAL_S = 10


class Reclaimer:
    """Each reclaim runs in a new process, whose exit frees its listing of the whole store."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store, self._slot = settings, store, Slot()
        self.pause_s = min(LOOK_INTERVAL_S, 3600 * settings.reclaim_hours or LOOK_INTERVAL_S)

    def look(self) -> None:
        if not take_turn(self._store, self._settings):
            return
        self._slot = Slot()
        with closing(self._slot), suppress(PoolClosedError, BrokenProcessPool):
            report = self._slot.run(_reclaim, self._settings)
            log.info("reclaimed %s bytes in %s objects", report.bytes, report.objects)

    def close(self) -> None:
        self._slot.close()


def _reclaim(settings: Settings) -> ReclaimReport:
    store = open_store(settings, create=False)
    return reclaim(store, settings, scheduled=True)
