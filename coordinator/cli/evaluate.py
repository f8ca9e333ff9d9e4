from pathlib import Path
from typing import Annotated

import typer

from viewcone.coordinator.actions.holdout import SECOND_VISIT, submit_holdout
from viewcone.coordinator.actions.recognition import QueryOptions, sources_of, submit_recognition
from viewcone.coordinator.cli import options
from viewcone.coordinator.cli.curation_results import MOST_LISTED, print_holdout, print_scores
from viewcone.coordinator.cli.job_progress import run_job, service_for_jobs
from viewcone.coordinator.cli.output import counting, note, print_json
from viewcone.coordinator.cli.results import finish, print_failures
from viewcone.coordinator.evaluation.answer_table import answers_as_csv
from viewcone.coordinator.evaluation.leaks import trained_on
from viewcone.coordinator.evaluation.scores import Trial, score
from viewcone.coordinator.evaluation.trials import holdout_scores, holdout_trials, trials_of
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.config import usual_odds
from viewcone.shared.jobs.records import Job
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.names import UNKNOWN_FOLDER, counted
from viewcone.shared.photos.folders import find_labelled, no_photos_in
from viewcone.shared.pipelines.holdout import HoldoutResult
from viewcone.shared.pipelines.recognize import Answers


def command(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[DIR]...", help="Score the photos in these folders of <landmark>/<photos>."
        ),
    ] = None,
    holdout: Annotated[
        bool,
        typer.Option(
            "--holdout",
            help="Score photos that are held out of the catalogue, instead of a test set.",
        ),
    ] = False,
    split_shoots: Annotated[
        bool,
        typer.Option(
            "--split-shoots",
            help="Let --holdout train and test on photos of the same visit. That finds weak "
            "landmarks, but is no estimate of accuracy.",
        ),
    ] = False,
    no_context: options.NoContext = False,
    model: options.ModelId = None,
    pictures: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Draw confusion.png and reliability.png in this folder."),
    ] = None,
    csv: options.CsvFile = None,
    as_json: options.AsJson = False,
) -> None:
    """Score a model on labelled photos. Photos in a folder called _unknown show no landmark.

    Top-1 counts a photo whose best candidate is right, even if the answer was "unknown".
    --holdout trains throwaway models by the same method, and leaves the published one alone.
    """
    if holdout == bool(folders):
        raise typer.BadParameter("give either folders of test photos, or --holdout")
    if split_shoots and not holdout:
        raise typer.BadParameter("--split-shoots goes with --holdout")
    options.require_writable(csv)
    if folders:
        job, trials = _on_folders(folders, not no_context, model, csv, as_json)
    else:
        job, trials = _on_holdout(model, not split_shoots, csv, as_json)
    if pictures and trials:
        _draw(trials, pictures)
    print_failures(job.result.failed_photos() if job.result else [])
    raise typer.Exit(0 if job.went_well else 1)


def _on_folders(
    folders: list[Path], use_context: bool, model: str | None, csv: Path | None, as_json: bool
) -> tuple[Job, list[Trial]]:
    found = find_labelled(folders)
    sources = sources_of(found)
    if not sources:
        raise no_photos_in(folders)
    with service_for_jobs() as service:
        entry = REGISTRY.read(service.store).find(model)
        model = entry.id
        with counting("upload", len(sources)) as on_photo:
            asked = QueryOptions(use_context=use_context, model=model)
            job = submit_recognition(service.store, sources, asked, on_photo)
        job = run_job(service, job)
    if not isinstance(job.result, Answers):
        finish(job, as_json)
        return job, []

    answers = job.result.answers
    paired = trials_of(read_catalogue(service.store), found.photos, answers)
    for name in paired.unheard_of:
        note(f"There is no landmark '{name}', so its photos count as strangers.", "yellow")
    scores = score(paired.trials, model, usual_odds(entry.training_options))
    scores.trained_on = trained_on(service.store, model, sources)
    if as_json:
        print_json(scores)
    else:
        print_scores(scores)
    if leaks := scores.trained_on:
        warning = "which the model was trained on, so these scores are too good"
        note(f"The test set has {counted(len(leaks), 'photo')} {warning}:", "yellow")
        for leak in leaks[:MOST_LISTED]:
            note(f"  {leak.photo} is {'' if leak.exact else 'a near-copy of '}{leak.reference}")
    if csv:
        labels = [file.landmark or UNKNOWN_FOLDER for file in found.photos]
        csv.write_bytes(answers_as_csv(answers[: len(labels)], labels))
    return job, paired.trials


def _on_holdout(
    model: str | None, keep_shoots: bool, csv: Path | None, as_json: bool
) -> tuple[Job, list[Trial]]:
    with service_for_jobs() as service:
        job = run_job(service, submit_holdout(service.store, model, keep_shoots))
    if not isinstance(job.result, HoldoutResult):
        finish(job, as_json)
        return job, []
    catalogue = read_catalogue(service.store)
    print_holdout(holdout_scores(catalogue, job.result), as_json)
    if not keep_shoots:
        doubt = "This is no estimate of what visitors will get, which may be far more or far less."
        note(f"{doubt} {SECOND_VISIT}", "yellow")
    trials = holdout_trials(catalogue, job.result)
    if csv:
        labels = [trial.truth.name if trial.truth else UNKNOWN_FOLDER for trial in trials]
        csv.write_bytes(answers_as_csv([trial.answer for trial in trials], labels))
    return job, trials


def _draw(trials: list[Trial], folder: Path) -> None:
    from viewcone.coordinator.evaluation.pictures import draw_confusion, draw_reliability

    folder.mkdir(parents=True, exist_ok=True)
    draw_confusion(trials, folder / "confusion.png")
    draw_reliability(trials, folder / "reliability.png")
    note(f"Drew confusion.png and reliability.png in {folder}.")
