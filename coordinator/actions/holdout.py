"""Asking how good a model of the catalogue would be, with no test set."""

import logging

from viewcone.coordinator.actions.jobs import submitting
from viewcone.coordinator.actions.training import choose_training_options
from viewcone.shared.catalogue.storage import at_one_revision
from viewcone.shared.curation.folds import split_catalogue
from viewcone.shared.errors import ConflictError
from viewcone.shared.jobs.records import Job
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.models.retraining import photos_to_learn
from viewcone.shared.models.snapshots import save_snapshot
from viewcone.shared.names import counted
from viewcone.shared.pipelines.holdout import HoldoutRequest
from viewcone.shared.store.store import Store

log = logging.getLogger(__name__)

SECOND_VISIT = (
    "For one, take 50 photos on another day, with another phone, from where visitors stand, and "
    "run `viewcone evaluate` on their folder."
)


def submit_holdout(store: Store, model: str | None = None, keep_shoots: bool = True) -> Job:
    """It trains as `model` was trained: by default the published one, if there is one."""
    registry = REGISTRY.read(store)
    if model or registry.published:
        options = registry.find(model).training_options
    else:
        options, _, warning = choose_training_options(store)
        if warning:
            log.warning("%s", warning)
    photos, split = at_one_revision(
        store,
        lambda it: (photos_to_learn(it), split_catalogue(it, options.seed, keep_shoots)),
    )
    if len(split.inseparable) == len(photos.landmarks):
        way_out = " --split-shoots still shows weak landmarks." if keep_shoots else ""
        raise ConflictError(
            "nothing can be held out, as each landmark's photos are one shoot or near-duplicates, "
            f"so this catalogue has no estimate of its accuracy. {SECOND_VISIT}{way_out}"
        )
    summary = f"{counted(sum(map(len, split.folds)), 'photo')} held out, {options.label}"
    with submitting(store) as submit:
        request = HoldoutRequest(
            training_options=options,
            photos=save_snapshot(store, photos),
            folds=split.folds,
            inseparable=split.inseparable,
        )
        return submit(request, summary)
