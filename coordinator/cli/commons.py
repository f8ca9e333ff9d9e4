from pathlib import Path
from typing import Annotated

import typer
from filelock import FileLock, Timeout

from viewcone.coordinator.cli.options import as_usage_error
from viewcone.coordinator.cli.output import counting, note, say
from viewcone.coordinator.cli.results import print_failures
from viewcone.coordinator.commons.client import WikiClient
from viewcone.coordinator.commons.files import Commons
from viewcone.coordinator.commons.folder import Folder, fill
from viewcone.coordinator.commons.sheet import SHEET, TABLE, write_table_and_sheet
from viewcone.coordinator.commons.sources import add_wikidata, source_of
from viewcone.coordinator.service import Service
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import BadInputError, ConflictError
from viewcone.shared.labelling.selection import Selector
from viewcone.shared.names import counted, printable


def command(
    directory: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", file_okay=False, help="Download the photos into this folder."
        ),
    ],
    contact: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS",
            prompt="Wikimedia asks for a way to reach you. Your e-mail or web address",
            help="Send this e-mail or web address of yours with each request, as Wikimedia asks. "
            "Without the option, you are prompted for one.",
        ),
    ],
    photos: Annotated[
        int, typer.Option(min=1, max=200, help="Keep up to this many photos of each landmark.")
    ] = 30,
    commons_api: Annotated[
        str, typer.Option(metavar="URL", help="Ask this api.php for the photos.")
    ] = "https://commons.wikimedia.org/w/api.php",
    wikidata_api: Annotated[
        str, typer.Option(metavar="URL", help="Ask this api.php for the Wikidata items.")
    ] = "https://www.wikidata.org/w/api.php",
) -> None:
    """Download free photos of the landmarks that have a Wikidata id or a Commons category.

    It changes no catalogue: check the sheet that it writes, and ingest the table. If it is
    stopped, the same command goes on where it was.
    """
    with as_usage_error():
        client = WikiClient(contact, note)
    landmarks = sorted(read_catalogue(Service().store).live_landmarks(), key=lambda it: it.name)
    if not (sources := list(filter(None, map(source_of, landmarks)))):
        raise BadInputError(
            "no landmark has a Wikidata id or a Commons category: import a list that has them "
            "as its ids, or in a column called wikidata or wikimedia_commons"
        )
    if others := len(landmarks) - len(sources):
        note(f"Passing over {counted(others, 'landmark')} with no Wikidata id or Commons category.")
    folder, failed = Folder(directory), False
    try:
        lock = FileLock(directory / ".done" / "lock").acquire(blocking=False)
    except Timeout:
        raise ConflictError(f"another command is filling {printable(directory)}") from None
    with lock:
        try:
            if wanted := [it for it in sources if folder.downloads(it.landmark) is None]:
                selector, commons = Selector(photos), Commons(client, commons_api)
                add_wikidata(client, wikidata_api, wanted)
                with counting("landmarks", len(wanted)) as on_landmark:
                    for failure in fill(folder, client, commons, wanted, selector, on_landmark):
                        print_failures([failure])
                        failed = True
        finally:
            rows = write_table_and_sheet(folder, landmarks)
    kept = [row["landmark"] for row in rows if "landmark" in row]
    say(
        f"Kept {counted(len(kept), 'photo')} of {counted(len(set(kept)), 'landmark')}, "
        f"and left out {len(rows) - len(kept):,}."
    )
    if rows:
        note(f"Check {directory / SHEET}, and give {directory / TABLE} to `viewcone ingest`.")
    raise typer.Exit(failed)
