from pathlib import Path
from typing import Annotated

import typer

from coordinator.actions.ingesting import find_delivery, submit_ingest
from coordinator.cli.options import AsJson, Detach
from coordinator.cli.output import counting
from coordinator.cli.results import finish
from coordinator.cli.waiting import detach_job, run_job, service_for_jobs


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Folders of <landmark>/<photos>, or CSV tables."),
    ],
    landmark: Annotated[
        str | None, typer.Option(metavar="NAME", help="File every photo under this landmark.")
    ] = None,
    restore: Annotated[
        bool, typer.Option("--restore", help="Bring back what was removed or moved since.")
    ] = False,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Add reference photos to the catalogue.

    A photo is known by its content, so ingesting a folder again adds only what is new.
    Photos in a folder called _unknown show no landmark.
    """
    delivery = find_delivery(paths, landmark)
    with service_for_jobs() as service:
        with counting("upload", len(delivery.files())) as on_file:
            job = submit_ingest(service.store, delivery, restore, on_file)
        if detach:
            detach_job(service, job, as_json)
        else:
            finish(run_job(service, job), as_json)
