import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from viewcone.coordinator.actions import photos
from viewcone.coordinator.actions.deliveries import source_name
from viewcone.coordinator.actions.listings import PhotoView, photo_views
from viewcone.coordinator.cli.options import AsJson, Limit, Offset, Search
from viewcone.coordinator.cli.output import note, print_json, print_table, say
from viewcone.coordinator.service import Service
from viewcone.shared import hashes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import SHORTEST_PHOTO_ID, photos_called, photos_in_folder
from viewcone.shared.catalogue.photo_edits import Credit
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.jobs.search import pile_photos
from viewcone.shared.names import UNKNOWN_FOLDER, counted, printable
from viewcone.shared.photos.files import read_photo_file
from viewcone.shared.photos.layout import has_video_suffix
from viewcone.shared.store.store import Store

command = typer.Typer(help="List and change reference photos. Without a subcommand, it lists them.")

PhotoReferences = Annotated[
    list[str],
    typer.Argument(
        metavar="PHOTO...",
        help="Choose the photos by their ids, your own ids for them, or their files.",
    ),
]
OfLandmark = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="List only the photos of this landmark, or with _unknown those of none.",
    ),
]


@command.callback(invoke_without_command=True)
def _default(
    context: typer.Context,
    landmark: OfLandmark = None,
    search: Search = "",
    offset: Offset = 0,
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    if context.invoked_subcommand is None:
        list_photos(landmark, search, offset, limit, as_json)


@command.command("list")
def list_photos(
    landmark: OfLandmark = None,
    search: Search = "",
    offset: Offset = 0,
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    """List the reference photos."""
    catalogue = read_catalogue(Service().store)
    found = photos.photos_of(catalogue, landmark, search)[offset : limit and offset + limit]
    views = photo_views(catalogue, found)
    if as_json:
        print_json(*views)
    elif views:
        print_photos(views)
    else:
        note("There are no photos.")


@command.command()
def move(
    references: PhotoReferences,
    to: Annotated[
        str,
        typer.Option(
            metavar="LANDMARK", help="File them under this landmark, or with _unknown under none."
        ),
    ],
) -> None:
    """File photos under another landmark."""
    store = Service().store
    moved = photos.move_photos(store, by_content(store, references), to)
    say(f"Moved {counted(len(moved), 'photo')} to '{to}'.")


@command.command()
def remove(references: PhotoReferences) -> None:
    """Take photos out of the catalogue. A repeated ingest leaves them out."""
    store = Service().store
    removed = photos.remove_photos(store, by_content(store, references))
    say(f"Removed {counted(len(removed), 'photo')}.")


@command.command()
def credit(
    references: PhotoReferences,
    author: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Credit this author. An empty text clears the author."),
    ] = None,
    licence: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Name this licence. An empty text clears the licence."),
    ] = None,
    showable: Annotated[
        bool | None,
        typer.Option("--show/--hide", help="Let answers show the photos to apps, or hide them."),
    ] = None,
) -> None:
    """Set photos' author and licence, and whether they may be shown."""
    if (given := Credit(author, licence, showable)) == Credit():
        raise typer.BadParameter("give --author, --licence, --show or --hide")
    store = Service().store
    credited = photos.credit_photos(store, by_content(store, references), given)
    say(f"Updated {counted(len(credited), 'photo')}.")


@command.command()
def erase(
    references: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PHOTO]...", help="Erase the photos that have these ids, own ids or files."
        ),
    ] = None,
    authors: Annotated[
        list[str] | None,
        typer.Option(
            "--author",
            metavar="NAME",
            help="Erase every photo by this author. The option can be repeated.",
        ),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be erased, and erase nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Delete photos for good, with their features and positions, from kept models too.

    They can never be ingested again. Near-copies of them are listed, but not erased.
    """
    from viewcone.coordinator.actions.erasure import Selection, erase_photos  # it loads OpenCV

    if not (references or authors):
        raise typer.BadParameter("give the photos to erase, or --author NAME")
    store, files = Service().store, list(filter(_is_photo_file, references or []))
    named = [name for name in references or [] if name not in files]
    catalogue = read_catalogue(store)
    taken_out = [it.source for it in catalogue.tombstones.values() if it.source]
    piled = [path for paths in pile_photos(store).values() for path in paths]
    piled += [it.incoming.source for it in catalogue.pile.values()]
    selection = Selection(
        references=by_path(catalogue, named, [*taken_out, *piled]),
        authors=authors or [],
        files=(read_photo_file(Path(name)) for name in files),
    )
    report = erase_photos(store, selection, dry_run)
    if as_json:
        print_json(report)
        return
    for each in report.erased:
        say(each.photo or f"{each.id} is not in the store, and is kept out of it")
    held = sum(bool(each.photo) for each in report.erased)
    say(f"{'Would erase' if dry_run else 'Erased'} {counted(held, 'photo')}.")
    if report.near_copies:
        say("These look like copies, and stay unless you erase them too:", "yellow")
        print_photos(report.near_copies)


def print_photos(views: list[PhotoView]) -> None:
    print_table(["Id", "Landmark", "Ingested from"], map(_row, views))


def by_content(store: Store, references: list[str]) -> list[str]:
    """A file stands for the photo that it holds, or else for those that came from its path."""
    catalogue = read_catalogue(store)

    held = {
        reference: hashes.photo_id(read_photo_file(Path(reference)))
        for reference in filter(_is_photo_file, references)
    }
    known = {
        name: it for name, it in held.items() if it in catalogue.photos or it in catalogue.checks
    }
    return by_path(catalogue, [known.get(name, name) for name in references])


def by_path(catalogue: Catalogue, references: list[str], others: Iterable[str] = ()) -> list[str]:
    """Respells each path as the catalogue or `others` have it. A video stands for its frames."""
    sources = {*others, *(photo.source for photo in catalogue.checks.values())}

    def meant(reference: str) -> list[str]:
        path = Path(reference)
        paths = [source_name(path), printable(path.absolute()), printable(os.path.realpath(path))]
        for name in (reference, *paths):
            if name in sources or photos_called(catalogue, name):
                return [name]
        if not has_video_suffix(path):
            return [reference]
        frames = [photo.source for photo in photos_in_folder(catalogue, paths[0])]
        return frames + sorted(it for it in sources if it.startswith(f"{paths[0]}/")) or [reference]

    return [each for reference in references for each in meant(reference)]


def _is_photo_file(reference: str) -> bool:
    return os.path.isfile(reference) and not has_video_suffix(Path(reference))  # noqa: PTH113


def _row(view: PhotoView) -> tuple[str, ...]:
    return view.own_id or view.id[:SHORTEST_PHOTO_ID], view.landmark or UNKNOWN_FOLDER, view.photo
