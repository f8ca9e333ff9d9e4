from pathlib import Path
from typing import Annotated

import typer

from viewcone.coordinator.cli.options import AsJson
from viewcone.coordinator.cli.output import position_text, print_json, print_table
from viewcone.coordinator.cli.results import print_failures
from viewcone.shared.errors import Failure, UnreadablePhotoError
from viewcone.shared.names import printable
from viewcone.shared.photos.files import read_photo_file
from viewcone.shared.photos.folders import PhotoFile, find_photos, no_photos_in
from viewcone.shared.photos.header import Header, read_header
from viewcone.shared.photos.sidecars import read_sidecars


class Inspection(Header):
    photo: str


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Read the photos in these files, folders or zips."),
    ],
    as_json: AsJson = False,
) -> None:
    """Show each photo's upright size, position and heading, as its tags and sidecars give them."""
    found = find_photos(paths)
    outcomes = list(map(_inspect, found.photos))
    outcomes += [Failure(printable(path), cause) for path, cause in found.problems]
    if not outcomes:
        raise no_photos_in(paths)
    if as_json:
        print_json(*outcomes)
    elif rows := [_row(outcome) for outcome in outcomes if isinstance(outcome, Inspection)]:
        print_table(["Photo", ">Size", "Position", ">Error", ">Heading"], rows)
    if failures := [outcome for outcome in outcomes if isinstance(outcome, Failure)]:
        print_failures(failures)
        raise typer.Exit(1)


def _inspect(file: PhotoFile) -> Inspection | Failure:
    try:
        header = read_header(read_photo_file(file.path))
    except UnreadablePhotoError as error:
        return Failure(printable(file.path), str(error))
    sidecar, read = read_sidecars(file.path, file.sidecars), dict(header)
    if sidecar.tags.position:
        read |= sidecar.tags.model_dump(exclude={"heading"})
    if sidecar.tags.heading is not None:
        read |= {"heading": sidecar.tags.heading, "heading_ref": "T"}
    read |= {
        "author": sidecar.author or header.author,
        "licence": sidecar.licence or header.licence,
    }
    return Inspection(photo=printable(file.path), **read)


def _row(read: Inspection) -> tuple[str | None, ...]:
    north = {"T": " true", "M": " magnetic"}.get(read.heading_ref or "", "")
    return (
        read.photo,
        f"{read.width} × {read.height}",
        position_text(read.latitude, read.longitude),
        None if read.accuracy_m is None else f"{read.accuracy_m:.0f} m",
        None if read.heading is None else f"{read.heading:.0f}°{north}",
    )
