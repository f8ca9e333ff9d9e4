from pathlib import Path
from typing import Annotated

import typer

from viewcone.coordinator.actions.labelling import submit_labelling
from viewcone.coordinator.cli.job_progress import run_job, service_for_jobs
from viewcone.coordinator.cli.options import AsJson
from viewcone.coordinator.cli.output import counting, note
from viewcone.coordinator.cli.results import finish, print_result
from viewcone.coordinator.evaluation.label_sheet import label_sheet, labels_as_csv
from viewcone.coordinator.inputs.photo_table import find_queries
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import ConflictError
from viewcone.shared.names import printable
from viewcone.shared.photos.folders import no_photos_in
from viewcone.shared.pipelines.label import LabelResult

TABLE, SHEET, USUAL_FOLDER = "labels.csv", "labels.html", Path("labels")


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Group the photos in these files, folders, zips or tables."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Write the table and the contact sheet into this folder.",
            show_default=str(USUAL_FOLDER),
        ),
    ] = None,
    deep: Annotated[
        bool | None,
        typer.Option(
            "--deep/--no-deep",
            help="Use DINOv2's learned features, or do without them. The default is what "
            "`viewcone train` would do.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Group photos that show one place, and propose a landmark for each.

    It changes no catalogue: correct the table that it writes, and ingest that.
    With --json it writes no files, unless --out is given.
    """
    folder = out or (None if as_json else USUAL_FOLDER)
    if folder and (folder / TABLE).exists():
        raise ConflictError(
            f"{printable(folder / TABLE)} may hold your corrections: move it, or give --out DIR"
        )
    found = find_queries(paths)
    if not (found.photos or found.problems):
        raise no_photos_in(paths)
    for line in found.notes:
        note(line)
    with service_for_jobs(create=True) as service:
        if folder:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with counting("upload", len(found.photos)) as on_file:
            job = submit_labelling(service.store, found, _name_of, deep, on_file)
        job = run_job(service, job)
    if not (folder and isinstance(job.result, LabelResult)):
        return finish(job, as_json)
    proposals, files = job.result.proposals, {_name_of(it.path): it for it in found.photos}
    for name in (SHEET, TABLE):
        (folder / name).touch(0o600)  # they hold private photos and their positions
    (folder / SHEET).write_text(label_sheet(service.store, proposals), encoding="utf-8")
    (folder / TABLE).write_bytes(labels_as_csv(proposals, files, read_catalogue(service.store)))
    print_result(job, as_json)
    note(f"Check {folder / SHEET}, correct {folder / TABLE}, and give that to `viewcone ingest`.")
    raise typer.Exit(0 if job.went_well else 1)


def _name_of(path: Path) -> str:
    return printable(path.absolute())
