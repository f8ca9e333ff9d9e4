from pathlib import Path
from typing import Annotated

import typer

from coordinator.actions.recognizing import QueryOptions, sources_of, submit_recognition
from coordinator.cli import options
from coordinator.cli.output import counting, note, print_json, print_table, say
from coordinator.cli.results import finish, print_failures
from coordinator.cli.waiting import run_job, service_for_jobs
from coordinator.evaluation.answer_table import answers_as_csv
from coordinator.evaluation.scores import Scores, Tally, Trial, score
from coordinator.evaluation.trials import trials_of
from coordinator.inputs.folders import find_labelled
from shared.catalogue.records import CATALOGUE
from shared.errors import BadInputError
from shared.jobs.requests import Answers
from shared.models.registry import REGISTRY
from shared.names import UNKNOWN_FOLDER, counted


def command(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Folders of <landmark>/<photos>.")
    ],
    no_context: options.NoContext = False,
    model: options.ModelId = None,
    pictures: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Draw confusion.png and reliability.png here."),
    ] = None,
    csv: options.CsvFile = None,
    as_json: options.AsJson = False,
) -> None:
    """Score a model on labelled photos. Those in _unknown show no known landmark.

    Top-1 counts a photo whose best candidate is right, even if the answer was "unknown".
    """
    found = find_labelled(folders)
    sources = sources_of(found)
    if not sources:
        raise BadInputError(f"there are no photos in {', '.join(map(str, folders))}")
    options.require_writable(csv)
    with service_for_jobs() as service:
        model = REGISTRY.read(service.store).find(model).id
        with counting("upload", len(sources)) as on_photo:
            asked = QueryOptions(use_context=not no_context, model=model)
            job = submit_recognition(service.store, sources, asked, on_photo)
        job = run_job(service, job)
    if not isinstance(job.result, Answers):
        return finish(job, as_json)

    answers = job.result.answers
    paired = trials_of(CATALOGUE.read(service.store), found.photos, answers)
    for name in paired.unheard_of:
        note(f"There is no landmark '{name}', so its photos count as strangers.", "yellow")
    report(score(paired.trials, model), paired.trials, pictures, as_json)
    if csv:
        labels = [file.landmark or UNKNOWN_FOLDER for file in found.photos]
        csv.write_bytes(answers_as_csv(answers[: len(labels)], labels))
    print_failures(job.result.failures)
    raise typer.Exit(0 if job.went_well else 1)


def report(scores: Scores, trials: list[Trial], pictures: Path | None, as_json: bool) -> None:
    if as_json:
        print_json(scores)
    else:
        _print_scores(scores)
    if pictures and trials:
        from coordinator.evaluation.pictures import draw_confusion, draw_reliability

        pictures.mkdir(parents=True, exist_ok=True)
        draw_confusion(trials, pictures / "confusion.png")
        draw_reliability(trials, pictures / "reliability.png")
        note(f"Drew confusion.png and reliability.png in {pictures}.")


def _print_scores(scores: Scores) -> None:
    if scores.known:
        headings = ["Landmark", ">Photos", ">Top-1", ">Named rightly", ">Wrongly", ">Unknown"]
        rows = [(tally.landmark, *_cells(tally)) for tally in scores.landmarks]
        print_table(headings, [*rows, ("All", *_cells(scores))])
    if scores.strangers:
        say(f"Named {scores.strangers_named} of {counted(scores.strangers, 'stranger')}.")


def _cells(tally: Tally) -> tuple[object, ...]:
    rightly = f"{tally.named_rightly} ({tally.named_rightly / tally.known:.1%})"
    return tally.known, f"{tally.top1:.1%}", rightly, tally.named_wrongly, tally.missed
