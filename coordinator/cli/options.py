"""Options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from viewcone.shared.errors import BadInputError

Search = Annotated[
    str, typer.Option(metavar="WORDS", help="List only the entries that have these words.")
]
Offset = Annotated[
    int, typer.Option(min=0, help="Skip this many entries at the start of the list.")
]
Limit = Annotated[int | None, typer.Option(min=1, help="List at most this many entries.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON Lines.")]
Detach = Annotated[
    bool,
    typer.Option("--detach", help="Print the job's id, and let the job go on in the background."),
]
NoContext = Annotated[
    bool, typer.Option("--no-context", help="Ignore the photos' positions and headings.")
]
ModelId = Annotated[
    str | None, typer.Option("--model", metavar="ID", help="Use this model, not the published one.")
]
CsvFile = Annotated[
    Path | None,
    typer.Option(
        "--csv", metavar="FILE", dir_okay=False, help="Also write the answers to this file as CSV."
    ),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="COLUMN=HEADING",
        help="Read a column of the table from the one with this heading. An empty heading "
        "leaves it out. The option can be repeated.",
    ),
]
Crs = Annotated[
    str | None,
    typer.Option(
        "--crs", metavar="EPSG:CODE", help="Read the table's positions as coordinates of this grid."
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        help="Read a table, or the file names in a zip, in this encoding, such as cp1250.",
    ),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show what would change, and store nothing.")
]
Latitude = Annotated[
    float | None,
    typer.Option("--lat", metavar="DEGREES", help="Use this latitude. South is negative."),
]
Longitude = Annotated[
    float | None,
    typer.Option("--lon", metavar="DEGREES", help="Use this longitude. West is negative."),
]


@contextmanager
def as_usage_error() -> Iterator[None]:
    """Reports bad input as wrong usage, whose exit status is 2."""
    try:
        yield
    except BadInputError as error:
        raise typer.BadParameter(str(error)) from None


def require_writable(path: Path | None) -> None:
    """Fail now, rather than after the work."""
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
