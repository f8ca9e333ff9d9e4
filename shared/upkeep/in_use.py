"""What the catalogue, the kept models and unfinished jobs use."""

import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.erasures import erased_photos
from viewcone.shared.catalogue.records import Tombstone
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import ConflictError
from viewcone.shared.graph import in_build_order
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import Job
from viewcone.shared.jobs.search import pile_photos, unfinished_job_ids
from viewcone.shared.models.manifest import Manifest, load_manifest, manifest_key
from viewcone.shared.models.registry import REGISTRY, Registry
from viewcone.shared.models.snapshots import load_spec
from viewcone.shared.store import keys
from viewcone.shared.store.backend import Entry
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.store import Store

# No write takes this long, so such a file was left by a crash.
STALE_WRITE_S = 600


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
            self.originals |= set(self.catalogue.stored_photos())

    def add_models(self, store: Store, registry: Registry | None = None) -> None:
        kept = (registry or REGISTRY.read(store)).models
        for model in sorted(filter(self._is_new, {*kept, *self.models})):
            try:
                self._add_model(store, load_manifest(store, model))
            except LostObjectError:
                if model in REGISTRY.read(store).models:
                    raise
                self._counted.remove(model)  # another reclaim has dropped it

    def _keeps(self, photo: str) -> bool:
        holders = self.originals, self.catalogue.pile, self.catalogue.photos, self.catalogue.checks
        is_held = any(photo in holder for holder in holders)
        if is_held or self.catalogue.tombstones.get(photo, Tombstone()).photo:
            return True
        return photo in self.catalogue.photos  # an undo may have come between the two looks

    def _is_new(self, thing: Hashable) -> bool:
        is_new = thing not in self._counted
        self._counted.add(thing)
        return is_new

    def _add_model(self, store: Store, manifest: Manifest) -> None:
        from viewcone.shared.pipelines.steps.model import model_step  # it loads numba

        spec = load_spec(store, manifest.spec)
        # Every step, and not just the model's parts: the next training goes on from them.
        self.keys |= {step.key for step in in_build_order([model_step(spec)])}
        self.keys |= {
            manifest_key(manifest.id),
            *manifest.part_keys(),
            *manifest.spec.snapshot_keys(),
        }
        self.features |= spec.photos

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
        if self.uploading and not self.catalogue.revision:
            return True  # an import writes its catalogue last
        if entry.key.startswith((keys.ORIGINALS, keys.DAMAGED)):
            return self.uploading or self._keeps(photo)
        if entry.key.startswith(keys.PER_PHOTO):
            return photo in self.features or self._keeps(photo)
        key = entry.key.removeprefix(keys.REPLICAS)
        return key in self.keys or (self.uploading and key.startswith(keys.SNAPSHOTS))
