from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from viewcone.coordinator.actions.deliveries import Delivery
from viewcone.coordinator.actions.ingest import (
    find_delivery,
    find_sync,
    idle_sync,
    misplaced_landmarks,
    preview_ingest,
    submit_ingest,
)
from viewcone.coordinator.actions.undo import undo_ingest
from viewcone.coordinator.cli.job_progress import detach_job, run_job, service_for_jobs
from viewcone.coordinator.cli.options import (
    AsJson,
    Columns,
    Crs,
    Detach,
    DryRun,
    Encoding,
    as_usage_error,
)
from viewcone.coordinator.cli.output import counting, note, print_json, print_table, say
from viewcone.coordinator.cli.results import finish, print_failures, print_ingest
from viewcone.coordinator.inputs.notes import TableOptions
from viewcone.coordinator.service import Service
from viewcone.shared.names import counted
from viewcone.shared.store.store import NoStoreError


def command(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...",
            help="Add the photos of these tables, or of these folders or zips of "
            "<landmark>/<photos>.",
        ),
    ] = None,
    landmark: Annotated[
        str | None, typer.Option(metavar="NAME", help="File every photo under this landmark.")
    ] = None,
    restore: Annotated[
        bool,
        typer.Option(
            "--restore",
            help="Let the files undo the removals and moves that were made since they were "
            "ingested.",
        ),
    ] = False,
    sync: Annotated[
        bool,
        typer.Option(
            "--sync",
            help="Make the catalogue follow the folder: also apply the files that were deleted, "
            "moved or saved again.",
        ),
    ] = False,
    force: Annotated[
        bool,
        typer.Option(
            "--force",
            help="Let --sync remove all of a folder's photos, or more than a third of them.",
        ),
    ] = False,
    dry_run: DryRun = False,
    undo: Annotated[
        str | None,
        typer.Option(
            metavar="JOB",
            help='Take back the ingest that has this job id. The word "last" stands for the '
            "latest.",
        ),
    ] = None,
    columns: Columns = None,
    crs: Crs = None,
    encoding: Encoding = None,
    detach: Detach = False,
    as_json: AsJson = False,
) -> None:
    """Add reference photos to the catalogue.

    A photo is known by its content, so ingesting a folder again adds only what is new.
    Photos in a folder called _unknown show no landmark. A video gives its distinct frames.
    """
    if undo and (paths or landmark or restore or sync or dry_run or detach):
        raise typer.BadParameter("--undo takes no paths and no other option")
    if dry_run and detach:
        raise typer.BadParameter("--dry-run starts no job, so there is nothing to detach")
    if force and not sync:
        raise typer.BadParameter("--force goes with --sync")
    if undo:
        return _undo(undo, as_json)
    if not paths:
        raise typer.BadParameter("give folders of <landmark>/<photos>, or tables")
    with as_usage_error():
        options = TableOptions.typed(columns, crs, encoding)
    delivery = (
        find_sync(paths, landmark, force, encoding)
        if sync
        else find_delivery(paths, landmark, options)
    )
    for line in delivery.notes:
        note(line)
    if dry_run:
        return _preview(delivery, restore, as_json)
    if sync and (report := idle_sync(Service(create=True).store, delivery, restore)):
        return print_json({"job": None, **report.model_dump()}) if as_json else print_ingest(report)
    with service_for_jobs(create=True) as service:
        with counting("upload", len(delivery.files())) as on_file:
            job = submit_ingest(service.store, delivery, restore, on_file)
        if detach:
            return detach_job(service, job, as_json)
        job = run_job(service, job)
        if job.result:
            for line in misplaced_landmarks(service.store, delivery):
                note(line, "yellow")
        return finish(job, as_json)


def _preview(delivery: Delivery, restore: bool, as_json: bool) -> None:
    store = None
    with suppress(NoStoreError):
        store = Service().store
    with counting("read", len(delivery.files())) as on_file:
        preview = preview_ingest(store, delivery, restore, on_file)
    if as_json:
        print_json(preview)
    else:
        rows = [(each.landmark, each.photos_before, each.photos_after) for each in preview.changes]
        if rows:
            print_table(["Landmark", ">Photos now", ">Afterwards"], rows)
        for source in preview.removals:
            say(f"Would remove {source}")
        print_ingest(preview, "Would add")
        for line in preview.notes[len(delivery.notes) :]:
            note(line, "yellow")
    print_failures(preview.failures)
    raise typer.Exit(1 if preview.failures else 0)


def _undo(job: str, as_json: bool) -> None:
    report = undo_ingest(Service().store, job)
    if as_json:
        print_json(report)
        return
    taken = f"{counted(report.withdrawn, 'photo')} and {counted(len(report.landmarks), 'landmark')}"
    reverted = f", and changed {counted(report.reverted, 'photo')} back" if report.reverted else ""
    restored = f" Brought back {counted(report.restored, 'photo')}." if report.restored else ""
    say(f"Undid ingest {report.ingest}: took out {taken}{reverted}.{restored}")
