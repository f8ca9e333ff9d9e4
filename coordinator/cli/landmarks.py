from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from viewcone.coordinator.actions.landmark_lists import import_list
from viewcone.coordinator.actions.listings import (
    LandmarkView,
    landmark_rows,
    landmark_view,
)
from viewcone.coordinator.cli.options import (
    AsJson,
    Columns,
    Crs,
    DryRun,
    Encoding,
    Latitude,
    Limit,
    Longitude,
    Offset,
    Search,
    as_usage_error,
)
from viewcone.coordinator.cli.output import note, position_text, print_json, print_table, say
from viewcone.coordinator.inputs.landmark_export import landmarks_as_csv, landmarks_as_geojson
from viewcone.coordinator.inputs.landmark_table import read_landmark_table
from viewcone.coordinator.inputs.notes import TableNotes, TableOptions, quoted
from viewcone.coordinator.service import Service
from viewcone.shared.catalogue import landmark_edits as edits
from viewcone.shared.catalogue import publishing
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.landmark_import import ImportChange
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.catalogue.search import search_landmarks
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import clean_name, counted, some_of
from viewcone.shared.photos.tags import given_tags
from viewcone.shared.store.store import NoStoreError

command = typer.Typer(help="List and change landmarks. Without a subcommand, it lists them.")

Reference = Annotated[
    str,
    typer.Argument(
        metavar="LANDMARK", help="Choose the landmark by its name, its id or your own id for it."
    ),
]
Fields = Annotated[
    list[str],
    typer.Argument(
        metavar="FIELD...", help="Choose the fields by their names, in upper or lower case."
    ),
]


@command.callback(invoke_without_command=True)
def _default(
    context: typer.Context,
    search: Search = "",
    offset: Offset = 0,
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    if context.invoked_subcommand is None:
        list_landmarks(search, offset, limit, as_json)


@command.command("list")
def list_landmarks(
    search: Search = "", offset: Offset = 0, limit: Limit = None, as_json: AsJson = False
) -> None:
    """List the landmarks."""
    catalogue = read_catalogue(Service().store)
    found = search_landmarks(catalogue, search)[offset : limit and offset + limit]
    views = [landmark_view(catalogue, landmark) for landmark in found]
    if as_json:
        print_json(*views)
    elif views:
        print_table(["Landmark", "Id", ">Photos", "Position", "Placed by"], map(_row, views))
    else:
        hint = "There are no landmarks yet: run `viewcone ingest`."
        note("There are no such landmarks." if search or offset else hint)


@command.command()
def rename(
    landmark: Reference,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Give it this name.")],
    as_json: AsJson = False,
) -> None:
    """Rename a landmark. Answers use the new name at once."""
    _change(lambda draft: edits.rename_landmark(draft, landmark, name), "Renamed to", as_json)


@command.command()
def merge(
    landmark: Reference,
    into: Annotated[
        str, typer.Argument(metavar="INTO", help="Keep this landmark, which gets the photos.")
    ],
    as_json: AsJson = False,
) -> None:
    """Make LANDMARK and its photos part of INTO."""
    _change(lambda draft: edits.merge_landmarks(draft, landmark, into), "Merged into", as_json)


@command.command()
def place(
    landmark: Reference,
    latitude: Latitude = None,
    longitude: Longitude = None,
    clear: Annotated[
        bool,
        typer.Option(
            "--clear", help="Forget the given position, so that the tags of its photos place it."
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Say where a landmark stands."""
    with as_usage_error():
        position = given_tags(latitude, longitude).position
        if clear == bool(position):
            raise BadInputError("give either --lat and --lon, or --clear")
    _change(lambda draft: edits.place_landmark(draft, landmark, position), "Placed", as_json)


@command.command()
def describe(
    landmark: Reference,
    fields: Annotated[
        list[str],
        typer.Argument(
            metavar="FIELD=VALUE...",
            help="Set each field to its value. An empty value deletes the field.",
        ),
    ],
    as_json: AsJson = False,
) -> None:
    """Set a landmark's free fields. Apps see only the fields that are published."""
    for field in fields:
        if "=" not in field:
            raise typer.BadParameter(f"{field!r} is not FIELD=VALUE, such as description=Old")
    values = dict(field.split("=", 1) for field in fields)
    _change(lambda draft: edits.describe_landmark(draft, landmark, values), "Described", as_json)
    if not as_json:
        given = (clean_name(name) for name, text in values.items() if text)
        _say_private(publishing.private_among(read_catalogue(Service().store), given))


@command.command("fields")
def list_fields(as_json: AsJson = False) -> None:
    """List the free fields, and whether apps see each."""
    uses = publishing.field_uses(read_catalogue(Service().store))
    if as_json:
        print_json(*uses)
    elif uses:
        rows = ((it.name, it.landmarks, "published" if it.published else "private") for it in uses)
        print_table(["Field", ">Landmarks", "Is"], rows)
    else:
        note("No landmark has a free field.")


@command.command()
def publish(fields: Fields) -> None:
    """Let apps see these fields, of every landmark."""
    store = Service().store
    edit_catalogue(store, lambda draft: publishing.publish_fields(draft, fields))
    say(f"Apps now see {', '.join(map(quoted, fields))}.")
    held = {use.name.casefold() for use in publishing.field_uses(read_catalogue(store))}
    for name in fields:
        if clean_name(name).casefold() not in held:
            note(f"No landmark has a field {quoted(name)} yet.", "yellow")


@command.command()
def unpublish(fields: Fields) -> None:
    """Hide these fields and their translations from apps, in stored answers too."""
    edit_catalogue(Service().store, lambda draft: publishing.unpublish_fields(draft, fields))
    say(f"Apps no longer see {', '.join(map(quoted, fields))}.")


@command.command()
def remove(landmark: Reference, as_json: AsJson = False) -> None:
    """Remove a landmark and its photos. No model will name it again."""
    _change(lambda draft: edits.remove_landmark(draft, landmark), "Removed", as_json)


@command.command("import")
def import_table(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="Read the list from this CSV, workbook, GeoJSON, KML or GPX file."
        ),
    ],
    dry_run: DryRun = False,
    columns: Columns = None,
    crs: Crs = None,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Add or update names, own ids, positions and free fields from a list."""
    with as_usage_error():
        options = TableOptions.typed(columns, crs, encoding)
    listed, store = read_landmark_table(file, options), None
    with suppress(NoStoreError):
        store = Service(create=not dry_run).store
    report = import_list(store, listed, dry_run)
    for line in TableNotes(report.columns, report.warnings).lines():
        note(line, "yellow")
    if as_json:
        print_json(report)
        return
    for change in report.changes:
        say(f"{'+' if change.added else '~'} {change.landmark}{_differences(change)}")
    added = f"{'Would add' if dry_run else 'Added'} {counted(report.added, 'landmark')}"
    say(f"{added}; {report.updated} updated; {report.unchanged} unchanged.")
    for name in report.left_removed:
        say(f"  '{name}' was removed or merged, and stays so")
    _say_private(report.private_fields)


@command.command()
def language(
    tag: Annotated[
        str | None,
        typer.Argument(
            metavar="[TAG]",
            help="Set the language to this tag, such as sv. An empty text clears it.",
        ),
    ] = None,
) -> None:
    """Show or set the language of the names and fields that are not translations."""
    store = Service().store
    if tag is not None:
        edit_catalogue(store, lambda draft: publishing.set_plain_language(draft, tag))
    known = publishing.plain_language(read_catalogue(store))
    say(f"The plain names' language is {known or 'not set'}.")


@command.command()
def export(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Write the list to this file.")],
) -> None:
    """Write the landmarks as GeoJSON if FILE ends in .geojson or .json, else as CSV."""
    rows = landmark_rows(read_catalogue(Service().store))
    as_geojson = file.suffix.lower() in {".geojson", ".json"}
    file.write_bytes(landmarks_as_geojson(rows) if as_geojson else landmarks_as_csv(rows))
    say(f"Wrote {counted(len(rows), 'landmark')} to {file}.")


def _change(edit: Callable[[Catalogue], Landmark], done: str, as_json: bool) -> None:
    store = Service().store
    landmark = edit_catalogue(store, edit)
    if as_json:
        catalogue = read_catalogue(store)
        print_json(landmark_view(catalogue, catalogue.landmarks[landmark.id]))
    else:
        say(f"{done} '{landmark.name}'.")


def _say_private(fields: Sequence[str]) -> None:
    if fields:
        names = some_of(map(quoted, fields), 50)
        say(f"Private, until `viewcone landmarks publish FIELD` shows them to apps: {names}.")


def _differences(change: ImportChange) -> str:
    if change.added:
        return f" at {position}" if (position := change.after.get("position")) else ""

    def shown(value: str | None) -> str:
        return quoted(value) if value else "none"

    changed = (
        f"{it} {shown(change.before[it])} → {shown(change.after[it])}" for it in change.after
    )
    return f": {'; '.join(changed)}"


def _row(view: LandmarkView) -> tuple[object, ...]:
    position = position_text(view.latitude, view.longitude)
    return view.name, view.own_id or view.id, view.photos, position, view.placed_by
