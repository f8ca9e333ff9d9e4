from pathlib import Path
from typing import Annotated

import typer

from viewcone.coordinator.actions.checks import add_checks, remove_checks
from viewcone.coordinator.actions.ingest import find_delivery
from viewcone.coordinator.actions.listings import photo_views
from viewcone.coordinator.cli.options import AsJson
from viewcone.coordinator.cli.output import counting, note, print_json, say
from viewcone.coordinator.cli.photos import PhotoReferences, by_content, print_photos
from viewcone.coordinator.cli.results import print_failures
from viewcone.coordinator.service import Service
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.names import counted

command = typer.Typer(
    help="Keep labelled photos that each new model is tried on.\n\n"
    "A model that does clearly worse on them than the published one is held back. "
    "Without a subcommand, it lists the photos."
)


@command.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_checks(as_json)


@command.command("list")
def list_checks(as_json: AsJson = False) -> None:
    """List the check set."""
    catalogue = read_catalogue(Service().store)
    views = photo_views(catalogue, catalogue.checks.values())
    if as_json:
        print_json(*views)
    elif views:
        print_photos(views)
    else:
        note("There is no check set: `viewcone checks add DIR` stores one.")


@command.command()
def add(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...",
            help="Add the photos of these CSV tables, or of these folders of <landmark>/<photos>.",
        ),
    ],
    landmark: Annotated[
        str | None, typer.Option(metavar="NAME", help="Say that every photo shows this landmark.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Store photos in the check set. A model must answer "unknown" for those in _unknown."""
    delivery = find_delivery(paths, landmark)
    with counting("upload", len(delivery.files())) as on_file:
        report = add_checks(Service().store, delivery, on_file)
    if as_json:
        print_json(report)
    else:
        others = f"; {report.already_in:,} already in" if report.already_in else ""
        say(f"Added {counted(report.added, 'photo')} to the check set{others}.")
    print_failures(report.failures)
    raise typer.Exit(1 if report.failures else 0)


@command.command()
def remove(references: PhotoReferences) -> None:
    """Take photos out of the check set."""
    store = Service().store
    removed = remove_checks(store, by_content(store, references))
    say(f"Took {counted(removed, 'photo')} out of the check set.")


@command.command()
def clear() -> None:
    """Empty the check set. Every new model is then published."""
    say(f"Took {counted(remove_checks(Service().store, None), 'photo')} out of the check set.")
