"""Asking for a model of the catalogue as it is now."""

from viewcone.coordinator.actions.jobs import accept, open_twin
from viewcone.shared.catalogue.records import CATALOGUE
from viewcone.shared.config import Method, Recipe, Weights
from viewcone.shared.jobs.records import Job
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.models.retraining import design_for
from viewcone.shared.names import counted
from viewcone.shared.pipelines.train import TrainRequest
from viewcone.shared.store.store import Store


def kept_weights(store: Store, method: Method) -> Weights | None:
    """The learned features that a training goes on with, unless it is told otherwise."""
    recipes = (entry.recipe for entry in REGISTRY.read(store).precedents())
    return next((recipe.deep for recipe in recipes if recipe.method is method), None)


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
    return open_twin(store, request) or accept(store, request, summary)
