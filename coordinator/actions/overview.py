"""How things stand, at a cost that does not grow with the catalogue."""

from functools import lru_cache, reduce
from operator import xor

from pydantic import BaseModel

from viewcone.coordinator.actions.listings import JobView, ModelView, job_view, model_views
from viewcone.shared import hashes
from viewcone.shared.catalogue.indexes import label_digest
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.jobs import ledger
from viewcone.shared.models.manifest import load_manifest
from viewcone.shared.models.registry import REGISTRY, Registry
from viewcone.shared.models.snapshots import load_snapshot
from viewcone.shared.settings import Settings
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.store import Store


class Overview(BaseModel):
    version: str
    landmarks: int
    photos: int
    negatives: int
    published: ModelView | None
    up_to_date: bool  # the published model has just the catalogue's photos, filed as they are now
    candidate: str | None  # the newest model, if it has them and the published one has not
    can_roll_back: bool
    running: list[JobView]  # queries aside
    undo_days: float


def overview_of(store: Store, settings: Settings) -> Overview:
    # Jobs first: one that ends meanwhile then has its outcome in what is read next.
    jobs = ledger.read_jobs(store, ledger.open_job_ids(store))
    running = [job for job in jobs if not job.has_ended and job.kind != "recognize"]
    catalogue, registry = read_catalogue(store), REGISTRY.read(store)
    if store.scope:  # models cover every scope, so a scoped key is shown none
        registry = Registry()
    models = model_views(registry)

    def is_current(model: ModelView) -> bool:
        try:
            return _digest_of(store, model.id) == catalogue.labels_digest
        except LostObjectError:
            return False

    published = next((model for model in models if model.published), None)
    up_to_date = bool(store.scope or (published and is_current(published)))
    return Overview(
        version=hashes.digest(
            catalogue.revision, registry.model_dump_json(), [job.id for job in running]
        ),
        landmarks=len(catalogue.live_landmarks()),
        photos=len(catalogue.photos),
        negatives=len(catalogue.photo_ids_of(None)),
        published=published,
        up_to_date=up_to_date,
        candidate=next((it.id for it in models[:1] if not up_to_date and is_current(it)), None),
        can_roll_back=len(registry.publications) > 1,
        running=[job_view(store, job) for job in running],
        undo_days=settings.job_days,
    )


@lru_cache(maxsize=16)
def _digest_of(store: Store, model: str) -> int:
    learnt = load_snapshot(store, load_manifest(store, model).spec.current)
    labels = learnt.labels().items()
    return reduce(xor, (label_digest(*it, learnt.masks.get(it[0], ())) for it in labels), 0)
