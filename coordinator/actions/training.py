"""Asking for a model of the catalogue as it is now."""

from coordinator.actions.jobs import accept, open_twin
from shared.catalogue.records import CATALOGUE
from shared.jobs.records import Job
from shared.jobs.requests import TrainRequest
from shared.models.manifest import Recipe
from shared.models.registry import REGISTRY
from shared.names import counted
from shared.store.store import Store
from shared.training.freezing import design_for


def submit_training(store: Store, recipe: Recipe, full: bool = False, publish: bool = True) -> Job:
    catalogue = CATALOGUE.read(store)
    design = design_for(store, catalogue, recipe, full)
    request = TrainRequest(
        design=design,
        revision=catalogue.revision,
        publish=publish,
        checks=sorted(catalogue.checks),
        baseline=REGISTRY.read(store).published if catalogue.checks else None,
    )
    extent = "in full" if design.frozen == design.current else "changes only"
    summary = f"{counted(len(design.current.landmarks), 'landmark')}, {recipe.label}, {extent}"
    return open_twin(store, request) or accept(store, request, "train", summary)
