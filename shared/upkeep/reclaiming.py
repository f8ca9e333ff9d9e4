"""Deleting what no catalogue entry, kept model or unfinished job uses."""

import time
from dataclasses import dataclass, field

from pydantic import BaseModel

from viewcone.shared.catalogue.records import CATALOGUE
from viewcone.shared.curation.audit import plan_audit
from viewcone.shared.curation.erasure import finish_erasures
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.expiry import expire_jobs
from viewcone.shared.jobs.records import Job
from viewcone.shared.jobs.requests import (
    AuditRequest,
    IngestRequest,
    ModelRequest,
    RecognizeRequest,
    TrainRequest,
)
from viewcone.shared.jobs.steps import in_build_order
from viewcone.shared.models.manifest import Design, Manifest, load_manifest, manifest_key
from viewcone.shared.models.registry import REGISTRY, Registry
from viewcone.shared.settings import Settings
from viewcone.shared.store import keys
from viewcone.shared.store.backend import Entry
from viewcone.shared.store.store import Store
from viewcone.shared.training.blueprint import blueprint_of, manifest_of, steps_of

# No write takes this long, so such a file was left by a crash.
STALE_WRITE_S = 600
RECLAIMABLE = (
    keys.ORIGINALS,
    keys.DAMAGED,
    keys.PER_PHOTO,
    keys.PARTS,
    keys.MANIFESTS,
    keys.spare(keys.MANIFESTS),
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
    uploading: bool = False

    def add_design(self, design: Design) -> Manifest:
        # Every step, and not just the model's parts: the next training goes on from them.
        blueprint = blueprint_of(design)
        self.keys |= {step.key for step in in_build_order(steps_of(blueprint))}
        self.features |= design.photos
        return manifest_of(design, blueprint)

    def add_manifest(self, manifest: Manifest) -> None:
        key = manifest_key(manifest.id)
        self.keys |= {key, keys.spare(key), *manifest.part_keys()}

    def add_job(self, job: Job) -> None:
        match job.request:
            case IngestRequest(offers=offers):
                self.originals |= {offer.photo for offer in offers}
            case RecognizeRequest(model=model) | TrainRequest(baseline=str(model)):
                self.models.add(model)
        for design in job.request.designs if isinstance(job.request, ModelRequest) else []:
            if design.current.landmarks:
                self.add_manifest(self.add_design(design))
                self.originals |= design.photos
        if isinstance(job.request, AuditRequest) and job.request.design.current.landmarks:
            self.keys |= plan_audit(job.request).steps.keys()

    def covers(self, entry: Entry) -> bool:
        photo = keys.last_name(entry.key)
        if entry.key.startswith(keys.INCOMING):
            return entry.modified > time.time() - STALE_WRITE_S
        if entry.key.startswith((keys.ORIGINALS, keys.DAMAGED)):
            return self.uploading or photo in self.originals
        if entry.key.startswith(keys.PER_PHOTO):
            return photo in self.originals or photo in self.features
        return entry.key in self.keys


def reclaim(store: Store, settings: Settings, keep_models: int) -> ReclaimReport:
    """Keep the published model, and `keep_models` others: earlier publications, then the newest."""
    expire_jobs(store, settings)
    finish_erasures(store)
    # A thing is recorded as an upload, then as a job, then in the catalogue or the registry.
    # Listing first and then reading in that order, nothing can slip through in between.
    candidates = [entry for prefix in RECLAIMABLE for entry in store.backend.entries(prefix)]
    in_use = InUse(uploading=bool(store.keys_under(keys.UPLOADS)))
    for job in ledger.read_jobs(store, ledger.job_ids(store)):
        in_use.add_job(job)  # failed and cancelled ones too, as they can be retried
    catalogue = CATALOGUE.read(store)
    in_use.originals |= {*catalogue.photos, *catalogue.checks}
    dropped = REGISTRY.change(store, lambda registry: _pruned(registry, keep_models, in_use.models))
    for model in REGISTRY.read(store).models:
        manifest = load_manifest(store, model)
        in_use.add_design(manifest.design)
        in_use.add_manifest(manifest)
    unused = [entry for entry in candidates if not in_use.covers(entry)]
    for entry in unused:
        store.backend.delete(entry.key)
    freed = sum(entry.size for entry in unused)
    return ReclaimReport(objects=len(unused), bytes=freed, dropped_models=dropped)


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
