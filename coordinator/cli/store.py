from collections.abc import Callable
from typing import Annotated

import typer
from rich.filesize import decimal

from viewcone.coordinator.cli.options import AsJson
from viewcone.coordinator.cli.output import complain, counting, print_json, print_table, say
from viewcone.coordinator.service import Service
from viewcone.shared.names import counted
from viewcone.shared.settings import read_settings
from viewcone.shared.store.store import backend_at
from viewcone.shared.upkeep.check import check_store
from viewcone.shared.upkeep.export import copy_store, export_store
from viewcone.shared.upkeep.reclaim import reclaim as reclaim_space
from viewcone.shared.upkeep.transfer import CopyReport
from viewcone.workers.process import use_one_thread

command = typer.Typer(help="Check, clean up, export and import the store.", no_args_is_help=True)

Location = Annotated[
    str, typer.Argument(metavar="PLACE", help="Use this folder, or this s3://bucket[/prefix].")
]


@command.command()
def check(as_json: AsJson = False) -> None:
    """Read every object, and mend what can be mended. It exits with 1 if anything was wrong."""
    use_one_thread()  # a rebuilt part must come out as a worker's would
    with counting("check") as on_object:
        report = check_store(Service().store, on_object)
    if as_json:
        print_json(report)
    else:
        say(f"Checked {counted(report.objects, 'object')}: {counted(len(report.faults), 'fault')}.")
        rows = [(fault.key, "yes" if fault.mended else "no", fault.note) for fault in report.faults]
        if rows:
            print_table(["Object", "Mended", ""], rows)
    if report.faults:
        raise typer.Exit(1)


@command.command()
def reclaim(
    keep_models: Annotated[
        int | None,
        typer.Option(
            min=0,
            help="Keep this many earlier models for rollback.",
            show_default="VIEWCONE_KEEP_MODELS",
        ),
    ] = None,
    scheduled: Annotated[bool, typer.Option("--scheduled", hidden=True)] = False,
    as_json: AsJson = False,
) -> None:
    """Delete old models, removed photos and expired jobs.

    It works while jobs run, and on a full disk.
    """
    service = Service()
    report = reclaim_space(service.store, service.settings, keep_models, scheduled)
    if as_json:
        print_json(report)
    else:
        models = counted(len(report.dropped_models), "old model")
        say(f"Freed {decimal(report.bytes)} in {counted(report.objects, 'object')}, with {models}.")


@command.command()
def export(place: Location, as_json: AsJson = False) -> None:
    """Copy the catalogue, photos and models to PLACE, which is then a store itself.

    If PLACE is an earlier export of this store, it is brought up to date.
    """
    _copy(export_store, read_settings().store, place, as_json)


@command.command("import")
def import_store(place: Location, as_json: AsJson = False) -> None:
    """Copy an export, or any other store, into this one, which must be empty."""
    _copy(copy_store, place, read_settings().store, as_json)


def _copy(copy: Callable[..., CopyReport], source: str, target: str, as_json: bool) -> None:
    settings = read_settings()
    with counting("copy") as on_object:
        report = copy(backend_at(source, settings), backend_at(target, settings), on_object)
    if as_json:
        print_json(report)
    else:
        say(f"Copied {counted(report.objects, 'object')} ({decimal(report.bytes)}) to {target}.")
        if report.deleted:
            say(f"Deleted {counted(report.deleted, 'object')} that the store no longer has.")
    for key in report.damaged:
        complain(
            f"{key} is damaged or missing, and was left out: run `viewcone store check` on both"
        )
    if report.damaged:
        raise typer.Exit(1)
