from pathlib import Path
from typing import Annotated

import typer

from viewcone.coordinator.actions.recognition import QueryOptions, sources_of, submit_recognition
from viewcone.coordinator.cli import options
from viewcone.coordinator.cli.job_progress import detach_job, run_job, service_for_jobs
from viewcone.coordinator.cli.output import counting, note
from viewcone.coordinator.cli.results import finish
from viewcone.coordinator.evaluation.answer_table import answers_as_csv
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import counted
from viewcone.shared.photos.folders import find_photos, no_photos_in
from viewcone.shared.photos.tags import given_tags
from viewcone.shared.pipelines.recognize import Answers
from viewcone.shared.recognizer.languages import given_languages


def command(
    paths: options.Photos,
    latitude: options.Latitude = None,
    longitude: options.Longitude = None,
    accuracy: Annotated[
        float | None, typer.Option(help="The position's reported error, in metres.")
    ] = None,
    heading: Annotated[
        float | None, typer.Option(help="Degrees clockwise from true north.")
    ] = None,
    no_context: options.NoContext = False,
    model: options.ModelId = None,
    language: Annotated[
        str | None,
        typer.Option(metavar="TAG", help="Use fields such as name:fr, where they exist."),
    ] = None,
    explain: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Draw the reasons for each answer here."),
    ] = None,
    csv: options.CsvFile = None,
    detach: options.Detach = False,
    as_json: options.AsJson = False,
) -> None:
    """Name the landmark in each photo, or say "unknown".

    Position and heading come from each photo's EXIF, unless they are given here.
    VIEWCONE_STRICTNESS above 1 names fewer strangers, and below 1 misses fewer landmarks.
    """
    with options.as_usage_error():
        tags = given_tags(latitude, longitude, accuracy, heading)
        languages = given_languages(language)
        if detach and (csv or explain):
            raise BadInputError("--csv and --explain need the answers, and --detach has none")
    sources = sources_of(find_photos(paths))
    if not sources:
        raise no_photos_in(paths)
    options.require_writable(csv)
    if explain:
        explain.mkdir(mode=0o700, parents=True, exist_ok=True)
    with service_for_jobs() as service:
        with counting("upload", len(sources)) as on_photo:
            asked = QueryOptions(
                tags, not no_context, model, explain=explain is not None, languages=languages
            )
            job = submit_recognition(service.store, sources, asked, on_photo)
        if detach:
            detach_job(service, job, as_json)
            return
        job = run_job(service, job)
    if csv and isinstance(job.result, Answers):
        csv.write_bytes(answers_as_csv(job.result.answers))
    if explain and isinstance(job.result, Answers):
        from viewcone.coordinator.explanation.sheets import (
            write_sheets,  # matplotlib is slow to import
        )

        drawn = write_sheets(service.store, sources, job.result.answers, asked, explain)
        note(f"Drew {counted(drawn, 'picture')} in {explain}.")
    finish(job, as_json)
