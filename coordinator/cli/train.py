from typing import Annotated

import typer

from viewcone.coordinator.actions.training import choose_training_options, submit_training
from viewcone.coordinator.cli.job_progress import detach_job, run_job, service_for_jobs
from viewcone.coordinator.cli.options import AsJson, Detach
from viewcone.coordinator.cli.output import note
from viewcone.coordinator.cli.results import finish
from viewcone.shared.config import DEFAULT_WEIGHTS, Method, TrainingOptions

DEFAULTS = TrainingOptions()


def command(
    method: Annotated[Method, typer.Option(help="The recogniser to build.")] = DEFAULTS.method,
    deep: Annotated[
        bool | None,
        typer.Option(
            "--deep/--no-deep",
            help="With or without DINOv2's learned features. Later trainings go on alike.",
            show_default="with",
        ),
    ] = None,
    weights: Annotated[
        str | None,
        typer.Option(help="DINOv2's hub name or folder.", show_default=DEFAULT_WEIGHTS),
    ] = None,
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
    if weights and deep is False:
        raise typer.BadParameter("--weights goes with --deep")
    deep = True if weights else deep
    if deep and method is not Method.DEFAULT:
        raise typer.BadParameter("--deep goes with the default method")
    source = weights or (DEFAULT_WEIGHTS if deep else None)
    with service_for_jobs() as service:
        choice = choose_training_options(service.store, method, seed, deep, source)
        if choice.warning:
            note(choice.warning, "yellow")
        job = submit_training(service.store, choice, full, publish=not no_publish)
        if detach:
            detach_job(service, job, as_json)
        else:
            finish(run_job(service, job), as_json)
