import os
from pathlib import Path
from typing import Annotated

import typer

from coordinator.actions import photos
from coordinator.actions.listings import PhotoView, photo_view
from coordinator.actions.uploads import read_photo_file
from coordinator.cli.options import AsJson
from coordinator.cli.output import note, print_json, print_table, say
from coordinator.service import Service
from shared.catalogue.directory import SHORTEST_PHOTO_ID
from shared.catalogue.records import CATALOGUE
from shared.names import UNKNOWN_FOLDER, counted
from shared.store import keys
from shared.store.store import Store

command = typer.Typer(help="List and change reference photos. Alone, it lists them.")

References = Annotated[
    list[str], typer.Argument(metavar="PHOTO...", help="Ids, own ids, or the photos' files.")
]
OfLandmark = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only this landmark's, or _unknown's.")
]


@command.callback(invoke_without_command=True)
def _default(context: typer.Context, landmark: OfLandmark = None, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_photos(landmark, as_json)


@command.command("list")
def list_photos(landmark: OfLandmark = None, as_json: AsJson = False) -> None:
    """List the reference photos."""
    catalogue = CATALOGUE.read(Service().store)
    views = [photo_view(catalogue, photo) for photo in photos.photos_of(catalogue, landmark)]
    if as_json:
        print_json(*views)
    elif views:
        print_table(["Id", "Landmark", "Ingested from"], map(_row, views))
    else:
        note("There are no photos.")


@command.command()
def move(
    references: References,
    to: Annotated[str, typer.Option(metavar="LANDMARK", help="A landmark, or _unknown.")],
) -> None:
    """File photos under another landmark."""
    store = Service().store
    moved = photos.move_photos(store, _by_content(store, references), to)
    say(f"Moved {counted(len(moved), 'photo')} to '{to}'.")


@command.command()
def remove(references: References) -> None:
    """Take photos out of the catalogue. A repeated ingest leaves them out."""
    store = Service().store
    removed = photos.remove_photos(store, _by_content(store, references))
    say(f"Removed {counted(len(removed), 'photo')}.")


def _by_content(store: Store, references: list[str]) -> list[str]:
    """A file stands for the photo that it holds, wherever that was ingested from."""
    known = CATALOGUE.read(store).photos
    held = {
        reference: keys.photo_id(read_photo_file(Path(reference)))
        for reference in filter(os.path.isfile, references)
    }
    return [held[name] if held.get(name) in known else name for name in references]


def _row(view: PhotoView) -> tuple[str, ...]:
    return view.own_id or view.id[:SHORTEST_PHOTO_ID], view.landmark or UNKNOWN_FOLDER, view.photo
