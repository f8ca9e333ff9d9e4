from pathlib import Path
from typing import Annotated

import typer

from viewcone.coordinator.actions.coverage import as_gpx, errands_of
from viewcone.coordinator.cli.options import AsJson, Limit, require_writable
from viewcone.coordinator.cli.output import note, print_json, print_table
from viewcone.coordinator.service import Service


def command(
    landmark: Annotated[
        str | None, typer.Argument(metavar="[LANDMARK]", help="List only what this landmark lacks.")
    ] = None,
    gpx: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Also write the places to this file, as waypoints for a map app."
        ),
    ] = None,
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    """List what to photograph next, the most useful first.

    It finds the sides of a landmark that have few photos or none, and missing night views.
    """
    require_writable(gpx)
    errands = errands_of(Service().store, landmark)[:limit]
    if gpx:
        gpx.write_bytes(as_gpx(errands))
    if as_json:
        print_json(*errands)
    elif errands:
        places = (it.latitude and f"{it.latitude:.5f}, {it.longitude:.5f}" for it in errands)
        rows = ((it.landmark, it.advice, place) for it, place in zip(errands, places, strict=True))
        print_table(["Landmark", "Lacks", "Stand at"], rows)
    else:
        note("Nothing is known to be missing.")
