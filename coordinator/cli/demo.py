import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from viewcone.coordinator.actions.ingest import find_delivery, submit_ingest
from viewcone.coordinator.actions.recognition import QueryOptions, sources_of, submit_recognition
from viewcone.coordinator.actions.training import choose_training_options, submit_training
from viewcone.coordinator.cli.job_progress import run_job, service_for_jobs
from viewcone.coordinator.cli.options import AsJson
from viewcone.coordinator.cli.output import note, print_json, print_table, say
from viewcone.coordinator.cli.results import finish
from viewcone.coordinator.demo.town import plan_town, write_town
from viewcone.coordinator.evaluation.scores import Trial, score
from viewcone.coordinator.evaluation.trials import trials_of
from viewcone.coordinator.service import Service
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import BadInputError
from viewcone.shared.jobs.records import Job
from viewcone.shared.photos.folders import find_labelled
from viewcone.shared.pipelines.recognize import Answers
from viewcone.shared.settings import read_settings

LANDMARKS, REFERENCE_VIEWS, NEW_VIEWS, STRANGERS = 6, 8, 2, 2


def command(
    keep: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Keep the town's photos and its store in this new folder."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Draw a small synthetic town, then ingest, train and recognise views not seen before.

    It runs here, in a store of its own, whatever VIEWCONE_STORE and VIEWCONE_BROKER say.
    """
    if keep and keep.exists() and any(keep.iterdir()):
        raise BadInputError(f"{keep} is not empty: give --keep a new folder")
    with scratch_folder() as scratch:
        folder = keep or scratch
        note(f"Drawing a synthetic town of {LANDMARKS} buildings, with GPS and headings…")
        write_town(folder, plan_town(LANDMARKS), REFERENCE_VIEWS, NEW_VIEWS, STRANGERS)
        own = {"store": str(folder / "store"), "broker": None}
        with service_for_jobs(read_settings().model_copy(update=own), create=True) as service:
            trials = _learn_and_recognise(service, folder)
    if as_json:
        print_json(*(trial.answer for trial in trials))
    else:
        _print_trials(trials)
    if keep:
        note(f"To go on with this town: export VIEWCONE_STORE={keep.absolute() / 'store'}")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="viewcone-demo-") as outer:
        (folder := Path(outer, "town")).mkdir()
        try:
            yield folder
        finally:
            # A thread that still watches the store would restore a deleted record from its replica.
            folder.rename(folder.with_name("done"))


def _learn_and_recognise(service: Service, folder: Path) -> list[Trial]:
    store = service.store
    note(f"Ingesting {LANDMARKS * REFERENCE_VIEWS} photos…")
    _run(service, submit_ingest(store, find_delivery([folder / "train"], None)))
    note("Training, after a download of 88 MB the first time…")
    if (choice := choose_training_options(store)).warning:
        note(choice.warning, "yellow")
    _run(service, submit_training(store, choice))
    note("Recognising new views, and buildings that are not in the town…")
    found = find_labelled([folder / "test"])
    result = _run(service, submit_recognition(store, sources_of(found), QueryOptions())).result
    assert isinstance(result, Answers)
    return trials_of(read_catalogue(store), found.photos, result.answers).trials


def _run(service: Service, job: Job) -> Job:
    job = run_job(service, job)
    if not job.went_well:
        finish(job, as_json=False)
    return job


def _print_trials(trials: list[Trial]) -> None:
    rows = [
        (
            trial.truth.name if trial.truth else "(a stranger)",
            trial.answer.landmark or "unknown",
            f"{trial.answer.confidence:.2f}" if trial.is_named else None,
            trial.answer.context,
        )
        for trial in trials
    ]
    print_table(["Photo of", "Answer", ">Confidence", "Context"], rows)
    scores = score(trials, trials[0].answer.model)
    say(
        f"Named {scores.named_rightly} of {scores.known} new views rightly, "
        f"and {scores.strangers_named} of {scores.strangers} strangers."
    )
