from pathlib import Path
from typing import Annotated, Literal

import typer

from viewcone.coordinator.actions.inbox import review_photos, stripped
from viewcone.coordinator.cli.options import AsJson
from viewcone.coordinator.cli.output import complain, note, print_json, print_table, say
from viewcone.coordinator.service import Service
from viewcone.shared.feedback import inbox
from viewcone.shared.feedback.replies import Decision, InboxItem
from viewcone.shared.names import counted

command = typer.Typer(
    help="Review the photos that visitors sent with their feedback. Without a "
    "subcommand, it lists them."
)

Ids = Annotated[
    list[str],
    typer.Argument(
        metavar="ID...", help="Take these photos, by the ids that `viewcone inbox` lists."
    ),
]


@command.callback(invoke_without_command=True)
def _default(context: typer.Context, as_json: AsJson = False) -> None:
    if context.invoked_subcommand is None:
        list_inbox(as_json)


@command.command("list")
def list_inbox(as_json: AsJson = False) -> None:
    """List the waiting photos, most useful first."""
    items = inbox.read_inbox(Service().store)
    if as_json:
        print_json(*items)
    elif items:
        headings = ["Id", "Visitor", "Model", ">Confidence", "Agree", "Expires"]
        print_table(headings, map(_row, items))
    else:
        note("No photo is waiting.")


@command.command()
def save(
    folder: Annotated[
        Path,
        typer.Argument(metavar="DIR", file_okay=False, help="Copy the photos into this folder."),
    ],
    ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID...]", help="Copy only the photos with these ids."),
    ] = None,
) -> None:
    """Copy waiting photos to a folder, to look at.

    Delete the copies yourself: they stay when a photo expires or is erased.
    """
    store = Service().store
    items = inbox.find_items(store, ids) if ids else inbox.read_inbox(store)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for item in stripped(store, items):
        (folder / f"{item.id[:8]}.jpeg").write_bytes(inbox.photo_bytes(store, item.id))
    say(f"Saved {counted(len(items), 'photo')} in {folder}.")


@command.command()
def accept(
    ids: Ids,
    kind: Annotated[
        Literal["reference", "check", "negative"],
        typer.Option(
            "--as",
            help="Keep them as reference photos, as photos of the check set, or as negatives, "
            "which show no landmark.",
        ),
    ] = "reference",
    landmark: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="File them under this landmark, instead of the one that the visitor gave.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take photos into the catalogue or the check set. Apps are not shown them."""
    _review(ids, kind, landmark, as_json)


@command.command()
def reject(ids: Ids, as_json: AsJson = False) -> None:
    """Delete waiting photos."""
    _review(ids, "reject", None, as_json)


def _review(ids: list[str], decision: Decision, landmark: str | None, as_json: bool) -> None:
    report = review_photos(store := Service().store, ids, decision, landmark)
    inbox.delete_reviewed(store, report.change)  # no server may be running to do that later
    if as_json:
        print_json(report)
    elif decision == "reject":
        say(f"Rejected {counted(len(report.reviewed), 'photo')}.")
    else:
        say(f"Accepted {counted(len(report.reviewed), decision)}.")
        if report.ingest:
            note(f"To take them back: viewcone ingest --undo {report.ingest}")
    for failure in report.failures:
        complain(f"{failure.id[:8]}: {failure.error}")
    raise typer.Exit(1 if report.failures else 0)


def _row(item: InboxItem) -> list[str | None]:
    visitor, model = item.visitor, item.model
    return [
        item.id[:8],
        (visitor.landmark or "no landmark") if visitor else "wrong",
        model.landmark if model.named else f"unknown ({model.landmark or 'no candidate'})",
        f"{model.confidence:.2f}",
        "yes" if item.agrees else None,
        f"{item.expires_at:%Y-%m-%d}",
    ]
