import typer

from viewcone.coordinator.actions.recognition import sources_of
from viewcone.coordinator.cli.options import AsJson, Photos
from viewcone.coordinator.cli.output import position_text, print_json, print_table
from viewcone.coordinator.cli.results import print_failures
from viewcone.shared.errors import Failure, UnreadablePhotoError
from viewcone.shared.photos.folders import find_photos, no_photos_in
from viewcone.shared.photos.header import Header, read_header
from viewcone.shared.photos.sources import Source


class Inspection(Header):
    photo: str


def command(paths: Photos, as_json: AsJson = False) -> None:
    """Show each photo's upright size, position and heading, as Viewcone reads them."""
    outcomes = [_inspect(source) for source in sources_of(find_photos(paths))]
    if not outcomes:
        raise no_photos_in(paths)
    if as_json:
        print_json(*outcomes)
    elif rows := [_row(outcome) for outcome in outcomes if isinstance(outcome, Inspection)]:
        print_table(["Photo", ">Size", "Position", ">Error", ">Heading"], rows)
    if failures := [outcome for outcome in outcomes if isinstance(outcome, Failure)]:
        print_failures(failures)
        raise typer.Exit(1)


def _inspect(source: Source) -> Inspection | Failure:
    try:
        return Inspection(photo=source.name, **dict(read_header(source.read())))
    except UnreadablePhotoError as error:
        return Failure(source.name, str(error))


def _row(read: Inspection) -> tuple[str | None, ...]:
    north = {"T": " true", "M": " magnetic"}.get(read.heading_ref or "", "")
    return (
        read.photo,
        f"{read.width} × {read.height}",
        position_text(read.latitude, read.longitude),
        None if read.accuracy_m is None else f"{read.accuracy_m:.0f} m",
        None if read.heading is None else f"{read.heading:.0f}°{north}",
    )
