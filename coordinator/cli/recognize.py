from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from viewcone.coordinator.actions.recognition import QueryOptions, sources_of, submit_recognition
from viewcone.coordinator.cli import options
from viewcone.coordinator.cli.job_progress import detach_job, run_job, service_for_jobs
from viewcone.coordinator.cli.output import counting, note
from viewcone.coordinator.cli.results import finish, print_failures
from viewcone.coordinator.evaluation.answer_table import answers_as_csv, answers_as_geojson
from viewcone.coordinator.inputs.notes import TableOptions
from viewcone.coordinator.inputs.photo_table import find_queries
from viewcone.coordinator.service import Service
from viewcone.shared.errors import BadInputError, Failure
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.names import counted, printable
from viewcone.shared.photos.folders import PhotoFile, no_photos_in
from viewcone.shared.photos.layout import has_photo_suffix
from viewcone.shared.photos.tags import given_tags
from viewcone.shared.pipelines.recognize import Answers
from viewcone.shared.recognizer.answers import Answer
from viewcone.shared.recognizer.languages import given_languages


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Recognise the photos in these files, folders, zips or tables."
        ),
    ],
    latitude: options.Latitude = None,
    longitude: options.Longitude = None,
    accuracy: Annotated[
        float | None,
        typer.Option(
            metavar="METRES",
            help="Take this as the error that the phone reported for the position.",
        ),
    ] = None,
    heading: Annotated[
        float | None,
        typer.Option(
            metavar="DEGREES", help="Take this as the camera's heading, clockwise from true north."
        ),
    ] = None,
    no_context: options.NoContext = False,
    model: options.ModelId = None,
    language: Annotated[
        str | None,
        typer.Option(
            metavar="TAG",
            help="Answer in this language, where landmarks have translations such as name:fr.",
        ),
    ] = None,
    explain: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            file_okay=False,
            help="Draw a picture of the evidence for each answer in this folder.",
        ),
    ] = None,
    csv: options.CsvFile = None,
    geojson: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", dir_okay=False, help="Also write the answers to this file as GeoJSON."
        ),
    ] = None,
    xmp: Annotated[
        bool,
        typer.Option(
            "--xmp",
            help="Write each landmark into an XMP sidecar beside its photo, such as 1.jpg.xmp.",
        ),
    ] = False,
    xmp_short: Annotated[
        bool,
        typer.Option(
            "--xmp-short",
            help="Do as --xmp does, but call a new sidecar 1.xmp instead of 1.jpg.xmp.",
        ),
    ] = False,
    skip_done: Annotated[
        bool,
        typer.Option(
            "--skip-done", help="With --xmp, skip the photos whose sidecar already has an answer."
        ),
    ] = False,
    columns: options.Columns = None,
    crs: options.Crs = None,
    encoding: options.Encoding = None,
    detach: options.Detach = False,
    as_json: options.AsJson = False,
) -> None:
    """Name the landmark in each photo, or say "unknown".

    A photo's position and heading come from the first of these that has them: the options, its
    row in a table, its sidecars, and its own tags.

    VIEWCONE_STRICTNESS above 1 names fewer strangers, and below 1 misses fewer landmarks.
    """
    xmp |= xmp_short
    with options.as_usage_error():
        tags = given_tags(latitude, longitude, accuracy, heading)
        languages = given_languages(language)
        table_options = TableOptions.typed(columns, crs, encoding)
        if detach and (csv or geojson or xmp or explain):
            raise BadInputError(
                "--csv, --geojson, --xmp and --explain need the answers, and --detach has none"
            )
        if skip_done and not xmp:
            raise BadInputError("--skip-done goes with --xmp, whose sidecars tell what is done")
        for output in filter(None, [csv, geojson]):
            if output.resolve() in map(Path.resolve, paths) or has_photo_suffix(output):
                raise BadInputError(f"the answers would be written over {printable(output)}")
    found = find_queries(paths, table_options)
    for line in found.notes:
        note(line)
    if not (found.photos or found.problems):
        raise no_photos_in(paths)
    if skip_done:
        found.photos = _not_done(found.photos, model)
    if not (sources := sources_of(found)):
        return
    options.require_writable(csv)
    options.require_writable(geojson)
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
        csv.write_bytes(answers_as_csv(job.result.answers, language=language))
    if geojson and isinstance(job.result, Answers):
        geojson.write_bytes(answers_as_geojson(job.result.answers))
    unwritten = []
    if xmp and isinstance(job.result, Answers):
        unwritten = _write_sidecars(found.photos, job.result.answers, xmp_short, skip_done)
    if explain and isinstance(job.result, Answers):
        # matplotlib is slow to import.
        from viewcone.coordinator.explanation.sheets import write_sheets

        drawn = write_sheets(service.store, sources, job.result.answers, asked, explain)
        note(f"Drew {counted(drawn, 'picture')} in {explain}.")
    print_failures(unwritten)
    finish(job, as_json)
    if unwritten:
        raise typer.Exit(1)


def _not_done(files: list[PhotoFile], model: str | None) -> list[PhotoFile]:
    from viewcone.coordinator.evaluation.answer_sidecars import AnswerSidecars

    model = REGISTRY.read(Service().store).find(model).id
    sidecars = AnswerSidecars()
    left = [file for file in files if not sidecars.is_done(file, model)]
    note(f"Passed over {counted(len(files) - len(left), 'photo')} as done.")
    return left


def _write_sidecars(
    files: Sequence[PhotoFile], answers: Sequence[Answer | Failure], short: bool, mark_unknown: bool
) -> list[Failure]:
    from viewcone.coordinator.evaluation.answer_sidecars import AnswerSidecars

    sidecars, written, failures = AnswerSidecars(short), 0, []
    for file, answer in zip(files, answers, strict=False):
        try:
            written += isinstance(answer, Answer) and sidecars.write(file, answer, mark_unknown)
        except BadInputError as error:
            failures.append(Failure(answer.photo, str(error)))
    note(f"Wrote {counted(written, 'sidecar')}.")
    return failures
