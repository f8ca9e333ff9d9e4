"""A model beside another: their photos, and how each did on the check set."""

from pydantic import BaseModel

from viewcone.coordinator.actions.checks import CheckChange, check_changes
from viewcone.coordinator.actions.listings import (
    ModelComparison,
    ModelView,
    compare_models,
    model_views,
)
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.search import job_ids_of_kind
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.pipelines.train import TrainReport
from viewcone.shared.store.store import Store


class CheckView(BaseModel):
    photos: int
    right_before: int
    right_after: int
    better_count: int
    worse_count: int
    better: list[CheckChange]
    worse: list[CheckChange]


class ModelReview(ModelComparison):
    models: tuple[ModelView, ModelView]
    changed: int  # landmarks, of which `changes` may list only the first
    check: CheckView | None  # None unless a training that is still on record tried these two


def review_model(store: Store, model: str, other: str | None, limit: int | None) -> ModelReview:
    registry, catalogue = REGISTRY.read(store), read_catalogue(store)
    before, after = registry.find(other).id, registry.find(model).id
    views = {view.id: view for view in model_views(registry)}
    comparison = compare_models(store, catalogue, before, after)
    return ModelReview(
        **dict(comparison) | {"changes": comparison.changes[:limit]},
        models=(views[before], views[after]),
        changed=len(comparison.changes),
        check=_check(store, catalogue, before, after, limit),
    )


def _check(
    store: Store, catalogue: Catalogue, before: str, after: str, limit: int | None
) -> CheckView | None:
    for job in ledger.read_jobs(store, job_ids_of_kind(store, "train")):
        if not isinstance(report := job.result, TrainReport) or not (check := report.check):
            continue
        if (check.baseline, report.model) == (before, after):
            return CheckView(
                **check.model_dump(include={"photos", "right_before", "right_after"}),
                better_count=check.better,
                worse_count=len(check.worse),
                better=check_changes(catalogue, check.improved)[:limit],
                worse=check_changes(catalogue, check.worse)[:limit],
            )
    return None
