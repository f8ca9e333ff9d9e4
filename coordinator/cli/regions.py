from collections.abc import Callable
from typing import Annotated

import typer

from viewcone.coordinator.actions import regions
from viewcone.coordinator.actions.changes import make_change, new_change
from viewcone.coordinator.actions.regions import Corners, RegionView
from viewcone.coordinator.cli.options import AsJson
from viewcone.coordinator.cli.output import note, print_json, print_table, say
from viewcone.coordinator.cli.photos import by_content
from viewcone.coordinator.service import Service
from viewcone.shared.catalogue import region_edits as edits
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import find_photo
from viewcone.shared.catalogue.records import Photo
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.photos.regions import Kind, Region

command = typer.Typer(help="Mark a landmark's parts on a photo, and what to ignore or blur.")

OnePhoto = Annotated[
    str,
    typer.Argument(
        metavar="PHOTO", help="Choose the photo by its id, your own id for it, or its file."
    ),
]
OneRegion = Annotated[
    str,
    typer.Argument(
        metavar="REGION", help="Choose the region by the id that `viewcone regions list` shows."
    ),
]
Fields = Annotated[
    list[str] | None,
    typer.Option(
        "--field",
        metavar="NAME=TEXT",
        help="Set a field of the part, such as description or name:fr. The option can be repeated.",
    ),
]


@command.command("list")
def list_regions(photo: OnePhoto, as_json: AsJson = False) -> None:
    """List what is drawn on a photo, and the parts that were carried to it."""
    store = Service().store
    found = regions.regions_of(store, by_content(store, [photo])[0])
    if as_json:
        print_json(*found.items)
    elif found.items:
        rows = [(it.id or "carried", it.kind, it.name, _in_words(it.outline)) for it in found.items]
        print_table(["Region", "Kind", "Name", "Corners"], rows)
    else:
        note(f"It has no regions. It is {found.width} × {found.height} px.")


@command.command()
def add(
    photo: OnePhoto,
    box: Annotated[
        str | None,
        typer.Option(
            metavar="X,Y,WIDTH,HEIGHT", help="Draw this box, in the upright photo's pixels."
        ),
    ] = None,
    polygon: Annotated[
        str | None,
        typer.Option(
            metavar="X,Y,X,Y…",
            help="Draw a polygon with these corners, in the upright photo's pixels.",
        ),
    ] = None,
    absent: Annotated[
        bool,
        typer.Option(
            "--absent",
            help="Say that the part is not in this photo, so that it is not carried here.",
        ),
    ] = False,
    part: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Make the region a part with this name, which answers will label."
        ),
    ] = None,
    ignore: Annotated[
        bool, typer.Option("--ignore", help="Leave the region out of training.")
    ] = False,
    blur: Annotated[
        bool, typer.Option("--blur", help="Blur the region for apps, and leave it out of training.")
    ] = False,
    fields: Fields = None,
    as_json: AsJson = False,
) -> None:
    """Draw a region on a photo.

    A part is carried to the landmark's other photos. Where it lands wrongly, draw it there too.
    """
    if (box is not None) + (polygon is not None) + absent != 1:
        raise typer.BadParameter("give one of --box, --polygon and --absent")
    if (part is not None) + ignore + blur != 1:
        raise typer.BadParameter("give one of --part, --ignore and --blur")
    kind: Kind = "ignore" if ignore else "blur" if blur else "part"
    corners, texts = _corners(box, polygon), _texts(fields)

    def edit(draft: Catalogue, found: Photo, size: regions.Size) -> Region:
        outline = regions.in_shares(corners, size)
        return edits.add_region(draft, found, kind, outline, part or "", texts)

    _change(photo, edit, "Added", as_json)
    if kind != "part":
        note("`viewcone train` builds a model that ignores it.")


@command.command()
def describe(
    photo: OnePhoto,
    region: OneRegion,
    name: Annotated[
        str | None, typer.Option(metavar="NAME", help="Give the part this name.")
    ] = None,
    fields: Fields = None,
    as_json: AsJson = False,
) -> None:
    """Rename a part or set its fields, in all photos. An empty text deletes a field."""
    asked = region, name, _texts(fields)
    _change(photo, lambda draft, it, _: edits.describe_part(draft, it, *asked), "Changed", as_json)


@command.command()
def remove(photo: OnePhoto, region: OneRegion, as_json: AsJson = False) -> None:
    """Remove a region. A part is deleted when no photo has it drawn any more."""
    _change(photo, lambda draft, it, _: edits.remove_region(draft, it, region), "Removed", as_json)


def _change(
    reference: str,
    edit: Callable[[Catalogue, Photo, regions.Size], Region],
    verb: str,
    as_json: bool,
) -> None:
    store = Service().store
    photo = find_photo(read_catalogue(store), by_content(store, [reference])[0]).id
    size = regions.size_of(store, photo)
    region, _ = make_change(store, new_change(), lambda it: edit(it, find_photo(it, photo), size))
    if as_json:
        print_json(RegionView.of(region, size))
    else:
        say(f"{verb} region {region.id}.")


def _corners(box: str | None, polygon: str | None) -> Corners:
    try:
        numbers = list(map(float, (box or polygon or "").replace(",", " ").split()))
        if box is not None:
            left, top, width, height = numbers
            return regions.box_corners(left, top, width, height)
        return list(zip(numbers[::2], numbers[1::2], strict=True))
    except ValueError:
        raise typer.BadParameter("give four numbers for --box, or pairs for --polygon") from None


def _texts(fields: list[str] | None) -> dict[str, str]:
    if not all("=" in field for field in fields or ()):
        raise typer.BadParameter("give each --field as NAME=TEXT")
    return dict(field.split("=", 1) for field in fields or ())


def _in_words(outline: Corners) -> str:
    return " ".join(f"{x:.0f},{y:.0f}" for x, y in outline) or "not in this photo"
