"""Deleting what no catalogue entry, kept model or unfinished job uses."""

import time
from collections import deque
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import BaseModel

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.changes import forget_changes
from viewcone.shared.catalogue.edits import edit_catalogue, migrate
from viewcone.shared.catalogue.erasures import erased_photos
from viewcone.shared.catalogue.records import Trace
from viewcone.shared.catalogue.storage import read_catalogue, sweep_pages
from viewcone.shared.catalogue.undo import let_go
from viewcone.shared.errors import ConflictError
from viewcone.shared.field.expiry import expire_field
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.expiry import expire_jobs
from viewcone.shared.jobs.records import Job, job_id_at
from viewcone.shared.jobs.search import pile_photos, unfinished_job_ids
from viewcone.shared.jobs.steps import in_build_order
from viewcone.shared.models.manifest import Manifest, load_manifest, manifest_key
from viewcone.shared.models.registry import REGISTRY, Registry
from viewcone.shared.models.snapshots import load_design
from viewcone.shared.pipelines.steps.model import model_step
from viewcone.shared.settings import Settings
from viewcone.shared.store import keys
from viewcone.shared.store.backend import Entry
from viewcone.shared.store.leases import lease, wait_out_leases
from viewcone.shared.store.seal import LostObjectError
from viewcone.shared.store.store import Store
from viewcone.shared.upkeep.erasure import finish_erasures

# No write takes this long, so such a file was left by a crash.
STALE_WRITE_S = 600
RECLAIMABLE = (
    keys.ORIGINALS,
    keys.DAMAGED,
    keys.PER_PHOTO,
    keys.PARTS,
    keys.MANIFESTS,
    keys.spare(keys.MANIFESTS),
    keys.SNAPSHOTS,
    keys.spare(keys.SNAPSHOTS),
    keys.INCOMING,
)


class ReclaimReport(BaseModel):
    objects: int
    bytes: int
    dropped_models: list[str]


@dataclass
class InUse:
    originals: set[str] = field(default_factory=set)
    features: set[str] = field(default_factory=set)  # photos that only a model still needs
    keys: set[str] = field(default_factory=set)
    models: set[str] = field(default_factory=set)
    catalogue: Catalogue = field(default_factory=Catalogue)
    uploading: bool = False
    erased: frozenset[str] = frozenset()
    _counted: set[Hashable] = field(default_factory=set)

    def survey(self, store: Store) -> None:
        """Add whatever is in use now. A second survey reads only what is new.

        A thing is recorded as an upload, then as a job, then in the catalogue or the registry.
        Looking in that order, nothing can slip through in between.
        """
        self.uploading |= bool(store.keys_under(keys.UPLOADS))
        # Failed and cancelled ones too, as they can be retried.
        for job in ledger.read_jobs(store, unfinished_job_ids(store)):
            if self._is_new((job.id, job.revision)):
                self._add_job(store, job)
        self.originals |= pile_photos(store).keys()
        self.catalogue, self.erased = read_catalogue(store), erased_photos(store)
        if self._is_new(keys.CATALOGUE):  # later surveys ask only about what this did not list
            self.originals |= {*self.catalogue.labels(), *self.catalogue.restorable()}

    def add_models(self, store: Store) -> None:
        kept = REGISTRY.read(store).models
        for model in sorted(filter(self._is_new, {*kept, *self.models})):
            try:
                self._add_model(store, load_manifest(store, model))
            except LostObjectError:
                if model in REGISTRY.read(store).models:
                    raise
                self._counted.remove(model)  # another reclaim has dropped it

    def _keeps(self, photo: str) -> bool:
        holders = self.originals, self.catalogue.photos, self.catalogue.checks
        is_held = any(photo in holder for holder in holders)
        if is_held or self.catalogue.departed.get(photo, Trace()).photo:
            return True
        return photo in self.catalogue.photos  # an undo may have come between the two looks

    def _is_new(self, thing: Hashable) -> bool:
        is_new = thing not in self._counted
        self._counted.add(thing)
        return is_new

    def _add_model(self, store: Store, manifest: Manifest) -> None:
        design = load_design(store, manifest.design)
        # Every step, and not just the model's parts: the next training goes on from them.
        self.keys |= {step.key for step in in_build_order([model_step(design)])}
        self.keys |= {
            manifest_key(manifest.id),
            *manifest.part_keys(),
            *manifest.design.snapshot_keys(),
        }
        self.features |= design.photos

    def _add_job(self, store: Store, job: Job) -> None:
        if job.request:
            self.models.update(job.request.needed_models())
            self.keys.update(job.request.needed_snapshots())
            with suppress(ConflictError, LostObjectError):  # it can only fail
                self.originals.update(job.request.needed_photos(store))
                self.keys.update(job.request.plan(store, job.id, job.created_at).steps)

    def covers(self, entry: Entry) -> bool:
        photo = keys.last_name(entry.key)
        if entry.key.startswith(keys.INCOMING):
            return entry.modified > time.time() - STALE_WRITE_S
        if photo in self.erased:
            return False
        if entry.key.startswith((keys.ORIGINALS, keys.DAMAGED)):
            return self.uploading or self._keeps(photo)
        if entry.key.startswith(keys.PER_PHOTO):
            return photo in self.features or self._keeps(photo)
        key = entry.key.removeprefix(keys.SPARES)
        return key in self.keys or (self.uploading and key.startswith(keys.SNAPSHOTS))


def reclaim(store: Store, settings: Settings, keep_models: int) -> ReclaimReport:
    """Keep the published model, and `keep_models` others: earlier publications, then the newest."""
    migrate(store)
    expire_jobs(store, settings)
    expire_field(store)
    finish_erasures(store)
    _close_undo_window(store, settings.undo_since)
    wait_out_leases(store)  # and so clear away those of a reclaim that crashed
    unused = deque(entry for prefix in RECLAIMABLE for entry in store.entries(prefix))
    in_use = InUse()
    in_use.survey(store)
    dropped = REGISTRY.change(store, lambda registry: _pruned(registry, keep_models, in_use.models))
    in_use.add_models(store)
    deleted = sweep_pages(store)
    while unused := deque(entry for entry in unused if not in_use.covers(entry)):
        with lease(store) as held:
            in_use.survey(store)
            in_use.add_models(store)
            while unused:
                if not in_use.covers(unused[0]):
                    if not store.backend.delete_leased(unused[0].key, held):
                        break
                    deleted.append(unused[0])
                unused.popleft()
    freed = sum(entry.size for entry in deleted)
    return ReclaimReport(objects=len(deleted), bytes=freed, dropped_models=dropped)


def _close_undo_window(store: Store, since: datetime) -> None:
    def edit(draft: Catalogue) -> None:
        forget_changes(draft, since)
        let_go(draft, job_id_at(since))

    if (catalogue := read_catalogue(store)).changes or catalogue.restorable():
        edit_catalogue(store, edit)


def _pruned(registry: Registry, others: int, busy: set[str]) -> tuple[Registry, list[str]]:
    newest = [entry.id for entry in registry.newest_first()]
    # A candidate that was trained after the published model may be waiting for its turn.
    waiting = newest[: newest.index(registry.published)] if registry.published else newest
    waiting = [model for model in waiting if model not in registry.publications][:1]
    ranked = list(dict.fromkeys([*reversed(registry.publications), *newest]))
    kept = {*ranked[: others + 1], *waiting, *busy}
    pruned = Registry(
        models={model: entry for model, entry in registry.models.items() if model in kept},
        publications=[model for model in registry.publications if model in kept],
    )
    return pruned, [model for model in newest if model not in kept]
