from typing import Annotated

import typer

from coordinator.actions.training import submit_training
from coordinator.cli.options import AsJson, Detach
from coordinator.cli.results import finish
from coordinator.cli.waiting import detach_job, run_job, service_for_jobs
from shared.models.manifest import Method, Recipe

DEFAULTS = Recipe()


def command(
    method: Annotated[Method, typer.Option(help="The recogniser to build.")] = DEFAULTS.method,
    full: Annotated[
        bool, typer.Option("--full", help="Learn the frozen parts again, too.")
    ] = False,
    no_publish: Annotated[
        bool, typer.Option("--no-publish", help="Build a candidate, and leave it unpublished.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, help="Seeds every random choice.")] = DEFAULTS.seed,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Build a model of the catalogue and publish it.

    Only what depends on changed photos is done again. Queries go on meanwhile.
    """
    recipe = Recipe(method=method, seed=seed)
    with service_for_jobs() as service:
        job = submit_training(service.store, recipe, full, publish=not no_publish)
        if detach:
            detach_job(service, job, as_json)
        else:
            finish(run_job(service, job), as_json)
