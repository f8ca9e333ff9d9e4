"""Whether a query would be answered now."""

import logging
import threading
import time
from contextlib import suppress

from starlette.concurrency import run_in_threadpool

from viewcone.coordinator.actions.jobs import run_to_end
from viewcone.coordinator.actions.recognition import QueryOptions, submit_recognition
from viewcone.coordinator.api.watchdog import StoreWatchdog
from viewcone.coordinator.service import Service
from viewcone.shared.errors import NotFoundError, UnavailableError, ViewconeError
from viewcone.shared.jobs import ledger
from viewcone.shared.models.manifest import manifest_key
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.photos.sources import Source
from viewcone.shared.store import keys

log = logging.getLogger(__name__)

# Anyone may read the causes, so they name no address.
NO_STORE = "the store cannot be reached"
NO_MODEL = "the published model cannot be loaded"
CANARY = Source("readiness check", lambda: b"No photo: a model is loaded before this is read.")


class Readiness:
    def __init__(self, service: Service, watchdog: StoreWatchdog) -> None:
        self._service, self._store, self._watchdog = service, service.store, watchdog
        self._unloadable: str | None = None
        self._canary: threading.Thread | None = None
        self._next_canary = 0.0

    async def obstacle(self) -> str | None:
        try:
            model = await self._watchdog.run(self._published)
        except UnavailableError:
            return NO_STORE
        except ViewconeError:
            return NO_MODEL
        try:
            if not await run_in_threadpool(self._service.engine.is_served, "recognize"):
                return "no worker serves the 'recognize' queue"
        except UnavailableError:
            return "the queue cannot be reached"
        is_asking = self._canary and self._canary.is_alive()
        if model and not is_asking and time.monotonic() > self._next_canary:
            self._canary = threading.Thread(target=self._send_canary, args=[model], daemon=True)
            self._canary.start()
        return NO_MODEL if model and model == self._unloadable else None

    def _published(self) -> str | None:
        if not self._store.has(keys.MARKER):
            raise UnavailableError(NO_STORE)
        if model := REGISTRY.read(self._store).published:
            copies = manifest_key(model), keys.replica(manifest_key(model))
            if not any(map(self._store.has, copies)):
                raise NotFoundError(NO_MODEL)
        return model

    def _send_canary(self, model: str) -> None:
        """Find out whether the model loads, by sending a query.

        Only the processes that answer can tell, as they may be able to mend a damaged model.
        """
        with suppress(ViewconeError):
            job = submit_recognition(self._store, [CANARY], QueryOptions(model=model))
            job = run_to_end(self._service, job)
            self._unloadable = model if job.error else None
            if job.error:
                log.warning("model %s cannot be loaded: %s", model, job.error)
            ledger.forget_job(self._store, job.id)
        self._next_canary = time.monotonic() + self._service.settings.stall_seconds
