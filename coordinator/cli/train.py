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
    method: Annotated[
        Method, typer.Option(help="Build the recogniser by this method.")
    ] = DEFAULTS.method,
    deep: Annotated[
        bool | None,
        typer.Option(
            "--deep/--no-deep",
            help="Use DINOv2's learned features, or do without them. Later trainings keep the "
            "choice.",
            show_default="--deep at first",
        ),
    ] = None,
    weights: Annotated[
        str | None,
        typer.Option(
            metavar="SOURCE",
            help="Take DINOv2's weights from this folder or Hugging Face name.",
            show_default=DEFAULT_WEIGHTS,
        ),
    ] = None,
    full: Annotated[
        bool,
        typer.Option(
            "--full",
            help="Learn everything again, including the frozen parts that a training usually "
            "keeps.",
        ),
    ] = False,
    no_publish: Annotated[
        bool, typer.Option("--no-publish", help="Build the model, but do not publish it.")
    ] = False,
    seed: Annotated[
        int, typer.Option(min=0, help="Seed every random choice with this number.")
    ] = DEFAULTS.seed,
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
