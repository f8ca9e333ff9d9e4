from typing import Annotated

import typer

from coordinator.actions.recognizing import QueryOptions, sources_of, submit_recognition
from coordinator.cli import options
from coordinator.cli.output import counting
from coordinator.cli.results import finish
from coordinator.cli.waiting import detach_job, run_job, service_for_jobs
from coordinator.evaluation.answer_table import answers_as_csv
from coordinator.inputs.folders import find_photos
from coordinator.inputs.given_tags import given_tags
from shared.errors import BadInputError
from shared.jobs.requests import Answers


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
    csv: options.CsvFile = None,
    detach: options.Detach = False,
    as_json: options.AsJson = False,
) -> None:
    """Name the landmark in each photo, or say "unknown".

    Position and heading come from each photo's EXIF, unless they are given here.
    """
    with options.as_usage_error():
        tags = given_tags(latitude, longitude, accuracy, heading)
        if detach and csv:
            raise BadInputError("--csv needs the answers, so it cannot go with --detach")
    sources = sources_of(find_photos(paths))
    if not sources:
        raise BadInputError(f"there are no photos in {', '.join(map(str, paths))}")
    options.require_writable(csv)
    with service_for_jobs() as service:
        with counting("upload", len(sources)) as on_photo:
            asked = QueryOptions(tags, not no_context, model)
            job = submit_recognition(service.store, sources, asked, on_photo)
        if detach:
            detach_job(service, job, as_json)
            return
        job = run_job(service, job)
    if csv and isinstance(job.result, Answers):
        csv.write_bytes(answers_as_csv(job.result.answers))
    finish(job, as_json)
