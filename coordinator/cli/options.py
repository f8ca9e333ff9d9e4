"""Options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from viewcone.shared.errors import BadInputError

Search = Annotated[str, typer.Option(metavar="WORDS", help="Only those that have these words.")]
Offset = Annotated[int, typer.Option(min=0, help="How many to pass over.")]
Limit = Annotated[int | None, typer.Option(min=1, help="How many to list at most.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
Detach = Annotated[bool, typer.Option("--detach", help="Print the job's id instead of waiting.")]
NoContext = Annotated[bool, typer.Option("--no-context", help="Ignore position and heading.")]
ModelId = Annotated[
    str | None, typer.Option("--model", metavar="ID", help="Use this model, not the published one.")
]
CsvFile = Annotated[
    Path | None,
    typer.Option("--csv", metavar="FILE", dir_okay=False, help="Also write the answers as CSV."),
]
Photos = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Photos, folders or zips.")]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="COLUMN=HEADING", help="Read a table's column from here."),
]
Crs = Annotated[
    str | None, typer.Option("--crs", metavar="EPSG:CODE", help="The grid of a table's positions.")
]
Encoding = Annotated[
    str | None,
    typer.Option("--encoding", metavar="NAME", help="Of a table or a zip's names, such as cp1250."),
]
Latitude = Annotated[float | None, typer.Option("--lat", help="Latitude in degrees.")]
Longitude = Annotated[float | None, typer.Option("--lon", help="Longitude in degrees.")]


@contextmanager
def as_usage_error() -> Iterator[None]:
    """For checks of options, whose failure has exit status 2."""
    try:
        yield
    except BadInputError as error:
        raise typer.BadParameter(str(error)) from None


def require_writable(path: Path | None) -> None:
    """Fail now, rather than after the work."""
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
