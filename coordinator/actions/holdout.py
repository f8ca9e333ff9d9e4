"""Asking how good a model of the catalogue would be, with no test set."""

import logging

from viewcone.coordinator.actions.jobs import accept, identical_open_job
from viewcone.coordinator.actions.training import choose_recipe
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.curation.folds import split_catalogue
from viewcone.shared.errors import ConflictError
from viewcone.shared.jobs.records import Job
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.models.retraining import photos_to_learn
from viewcone.shared.names import counted
from viewcone.shared.pipelines.holdout import HoldoutRequest
from viewcone.shared.store.store import Store

log = logging.getLogger(__name__)


def submit_holdout(store: Store, model: str | None = None, keep_shoots: bool = True) -> Job:
    """It trains as `model` was trained: by default the published one, if there is one."""
    catalogue, registry = read_catalogue(store), REGISTRY.read(store)
    if model or registry.published:
        recipe = registry.find(model).recipe
    else:
        recipe, _, warning = choose_recipe(store)
        if warning:
            log.warning("%s", warning)
    photos = photos_to_learn(catalogue)
    split = split_catalogue(catalogue, recipe.seed, keep_shoots)
    if len(split.inseparable) == len(photos.landmarks):
        way_out = ", or accept a flattering estimate with --split-shoots" if keep_shoots else ""
        raise ConflictError(
            "nothing can be held out, as each landmark's photos are one shoot or near-duplicates: "
            f"ingest photos from another day{way_out}"
        )
    request = HoldoutRequest(
        recipe=recipe, photos=photos, folds=split.folds, inseparable=split.inseparable
    )
    summary = f"{counted(sum(map(len, split.folds)), 'photo')} held out, {recipe.label}"
    return identical_open_job(store, request) or accept(store, request, summary)
