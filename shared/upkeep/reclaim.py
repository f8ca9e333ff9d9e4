"""Deleting what no catalogue entry, kept model or unfinished job uses."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime

from pydantic import BaseModel

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.changes import forget_changes
from viewcone.shared.catalogue.edits import edit_catalogue, migrate
from viewcone.shared.catalogue.storage import read_catalogue, sweep_pages
from viewcone.shared.catalogue.undo import release_taken_out
from viewcone.shared.feedback.expiry import expire_feedback
from viewcone.shared.jobs.expiry import expire_jobs
from viewcone.shared.jobs.records import job_id_at
from viewcone.shared.models.registry import REGISTRY, Registry
from viewcone.shared.settings import Settings
from viewcone.shared.store import checksum, keys
from viewcone.shared.store.backend import Entry, StoreFullError
from viewcone.shared.store.leases import lease, wait_out_leases
from viewcone.shared.store.reserve import keep_reserve
from viewcone.shared.store.store import Store
from viewcone.shared.upkeep.erasure import finish_erasures
from viewcone.shared.upkeep.in_use import InUse
from viewcone.shared.upkeep.promises import as_promised

# MinIO moves what is deleted to a trash, unless its disk was nearly full when it last looked.
DISK_NOTICED_S = 1.5
RECLAIMABLE = (
    keys.ORIGINALS,
    keys.DAMAGED,
    keys.PER_PHOTO,
    keys.PARTS,
    keys.MANIFESTS,
    keys.replica(keys.MANIFESTS),
    keys.SNAPSHOTS,
    keys.replica(keys.SNAPSHOTS),
    keys.INCOMING,
)
# Whoever comes to need one of these after all makes it again.
REMAKEABLE = (keys.INCOMING, keys.PARTS, keys.PER_PHOTO)


class ReclaimReport(BaseModel):
    objects: int = 0
    bytes: int = 0
    dropped_models: list[str] = []

    def count(self, entry: Entry) -> None:
        self.objects += 1
        self.bytes += entry.size


def reclaim(
    store: Store, settings: Settings, keep_models: int | None = None, scheduled: bool = False
) -> ReclaimReport:
    """Keep the published model, and `keep_models` others: earlier publications, then the newest.

    A `scheduled` reclaim also keeps earlier releases' models, and those that were trained within
    the undo window and not published.
    """
    settings = as_promised(store, settings)
    kept = settings.keep_models if keep_models is None else keep_models
    return _Reclaim(store, settings, kept, scheduled).run()


class _Reclaim:
    def __init__(self, store: Store, settings: Settings, keep_models: int, scheduled: bool) -> None:
        self._store, self._settings, self._report = store, settings, ReclaimReport()
        self._keep_models, self._scheduled = keep_models, scheduled
        self._expendable = self._expendable_batches()

    def run(self) -> ReclaimReport:
        try:
            self._settle_records()
        except StoreFullError:
            # Deleting takes less room than an edit of the catalogue may.
            self._making_room(self._delete_unused)
            self._making_room(self._settle_records)
        self._making_room(self._delete_unused)
        with suppress(StoreFullError):
            keep_reserve(self._store)
        return self._report

    def _settle_records(self) -> None:
        expire_jobs(self._store, self._settings)
        migrate(self._store)
        expire_feedback(self._store)
        finish_erasures(self._store)
        _close_undo_window(self._store, self._settings.undo_since)

    def _delete_unused(self) -> None:
        store, in_use = self._store, InUse()
        wait_out_leases(store)  # and so clear away those of a reclaim that crashed
        unused = deque(entry for prefix in RECLAIMABLE for entry in store.entries(prefix))
        in_use.survey(store)
        self._report.dropped_models += REGISTRY.change(store, lambda it: self._pruned(it, in_use))
        in_use.add_models(store)
        for page in sweep_pages(store):
            self._report.count(page)
        while unused := deque(entry for entry in unused if not in_use.covers(entry)):
            with lease(store) as held:
                in_use.survey(store)
                in_use.add_models(store)
                while unused:
                    if not in_use.covers(unused[0]):
                        if not store.backend.delete_leased(unused[0].key, held):
                            break
                        self._report.count(unused[0])
                    unused.popleft()

    def _making_room(self, action: Callable[[], object]) -> None:
        while True:
            try:
                action()
                return
            except StoreFullError as error:
                if (batch := next(self._expendable, None)) is None:
                    cause = "is full of what is in use: free some room on its disk, or enlarge it"
                    raise StoreFullError(f"{self._store.backend.location} {cause}") from error
            time.sleep(DISK_NOTICED_S)
            for key in batch:
                self._store.backend.delete(key)

    def _expendable_batches(self) -> Iterator[list[str]]:
        """Keys that a full store may lose without a lease, since they can all be made again."""
        yield [keys.RESERVE]
        store, in_use = self._store, InUse()
        in_use.survey(store)
        in_use.add_models(store, self._pruned(REGISTRY.read(store), in_use)[0])
        remakeable = (entry for prefix in REMAKEABLE for entry in store.entries(prefix))
        yield self._counted([entry for entry in remakeable if not in_use.covers(entry)])
        # The features of removed photos, whose originals only an edit or a lease can release.
        listed = {*in_use.catalogue.labels(), *in_use.catalogue.checks}
        removed = set(map(keys.last_name, store.keys_under(keys.ORIGINALS))) - listed
        features = store.entries(keys.PER_PHOTO)
        yield self._counted([each for each in features if keys.last_name(each.key) in removed])
        yield []  # a server may free the room a moment after it has answered

    def _counted(self, entries: list[Entry]) -> list[str]:
        for entry in entries:
            self._report.count(entry)
        return [entry.key for entry in entries]

    def _pruned(self, registry: Registry, in_use: InUse) -> tuple[Registry, list[str]]:
        newest = [entry.id for entry in registry.newest_first()]
        candidates = [model for model in newest if model not in registry.publications]
        # One that was trained after the published model may be waiting for its turn.
        later = newest[: newest.index(registry.published)] if registry.published else newest
        ranked = list(dict.fromkeys([*reversed(registry.publications), *newest]))
        kept = {*ranked[: self._keep_models + 1], *[it for it in later if it in candidates][:1]}
        kept |= in_use.models
        if self._scheduled:
            since = self._settings.undo_since
            kept |= {model for model in candidates if registry.models[model].trained_at > since}
            kept |= {model for model in newest if registry.models[model].format < checksum.FORMAT}
        pruned = Registry(
            models={model: entry for model, entry in registry.models.items() if model in kept},
            publications=[model for model in registry.publications if model in kept],
        )
        return pruned, [model for model in newest if model not in kept]


def _close_undo_window(store: Store, since: datetime) -> None:
    def edit(draft: Catalogue) -> None:
        forget_changes(draft, since)
        release_taken_out(draft, job_id_at(since))

    if (catalogue := read_catalogue(store)).changes or catalogue.restorable():
        edit_catalogue(store, edit)
