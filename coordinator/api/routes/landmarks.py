"""Listing and changing landmarks. A path gives a landmark by its id, its own id or its name."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import Form, Query, Request, Response, UploadFile
from pydantic import BaseModel, Field

from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.actions.landmark_lists import import_list
from viewcone.coordinator.actions.listings import (
    LandmarkView,
    landmark_rows,
    landmark_version,
    landmark_view,
)
from viewcone.coordinator.actions.nearby import describe, illustrated
from viewcone.coordinator.actions.sorting import LandmarkOrder, sorted_landmarks
from viewcone.coordinator.api.access import Caller, TheServer, guarded_router
from viewcone.coordinator.api.caching import NOT_MODIFIED, revalidated
from viewcone.coordinator.api.deliveries import table_in
from viewcone.coordinator.api.editing import IfMatch, Undoable, tag
from viewcone.coordinator.api.limits import MIB
from viewcone.coordinator.api.privacy import Screen
from viewcone.coordinator.api.shapes import Body, Languages, Only, Page, Paging, Window
from viewcone.coordinator.inputs.cells import tags_in
from viewcone.coordinator.inputs.landmark_export import landmarks_as_csv, landmarks_as_geojson
from viewcone.coordinator.inputs.landmark_table import parse_landmarks
from viewcone.coordinator.inputs.limits import MAX_TABLE_BYTES
from viewcone.coordinator.inputs.notes import TableOptions
from viewcone.shared.catalogue import landmark_edits as edits
from viewcone.shared.catalogue import publishing
from viewcone.shared.catalogue.cache import cached_until_erasure
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.landmark_import import ImportReport
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.catalogue.search import search_landmarks
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import StaleError
from viewcone.shared.feedback.replies import Illustrated
from viewcone.shared.names import clean_name, counted
from viewcone.shared.photos.tags import given_tags
from viewcone.shared.recognizer.languages import given_languages
from viewcone.shared.store.scope import Scope
from viewcone.shared.store.store import Store

for_admins = guarded_router("Landmarks", Role.ADMIN)
for_tables = guarded_router(
    "Landmarks", Role.ADMIN, body_limit=MAX_TABLE_BYTES + MIB, for_scopes=True
)
for_apps = guarded_router("Landmarks", Role.APP)
for_curators = guarded_router("Landmarks", Role.ADMIN, for_scopes=True)
ROUTERS = for_curators, for_admins, for_tables, for_apps

EXPORTS = {
    "csv": (landmarks_as_csv, "text/csv"),
    "geojson": (landmarks_as_geojson, "application/geo+json"),
}


class LandmarkPatch(Body):
    name: str | None = None
    own_id: str | None = None
    """The landmark's id in your own systems. An empty text removes it."""
    latitude: float | None = None
    """In degrees, WGS 84, and given with `longitude`.

    If both are null, the position comes from the tags of the landmark's photos again.
    """
    longitude: float | None = None
    position: str | None = None
    """The position as text, such as 59°19′47″N 18°4′7″E, instead of `latitude` and `longitude`."""
    fields: dict[str, str] = {}
    """Free fields. Apps see those that are published. An empty value deletes its field."""


class NewLandmark(LandmarkPatch):
    name: str


class TableForm(BaseModel):
    table: UploadFile


class Merger(Body):
    into: str
    """The id, own id or name of the landmark that stays."""


class PlainLanguage(Body):
    language: str
    """A language tag such as `sv`, or empty. A landmark's field `default_language` overrides it."""


class FieldNames(Body):
    fields: Annotated[list[str], Field(min_length=1)]
    """The names of free fields. Case does not matter."""


@for_apps.get(
    "/v1/landmarks",
    response_model=None,  # which would turn a curator's page into an app's
    responses={200: {"model": Page[LandmarkView] | Page[Illustrated]}, **NOT_MODIFIED},
)
def list_landmarks(
    request: Request,
    server: TheServer,
    caller: Caller,
    screen: Screen,
    window: Paging,
    search: Annotated[
        str, Query(description="Each word must be part of the name, or begin a word of the own id.")
    ] = "",
    sort: LandmarkOrder = "name",
    language: Languages = "",
    only: Only = None,
) -> Page[LandmarkView] | Response:
    """List landmarks, by name or by their number of photos.

    An app's key gets only the published fields, and a `picture` that apps may see. Its reply has an
    `ETag`, so `If-None-Match` asks whether anything has changed.
    """
    store = server.store.within(screen.narrowing(only))
    if caller.role is Role.ADMIN:
        catalogue = read_catalogue(store)
        found = sorted_landmarks(catalogue, search_landmarks(catalogue, search), sort)
        return window.of(found, lambda page: [landmark_view(catalogue, each) for each in page])
    revision, languages = read_catalogue(store).revision, tuple(given_languages(language))
    page = _listed_for_apps(store, store.scope, revision, window, search, sort, languages)
    return revalidated(request, page, "application/json")


@for_apps.get("/v1/landmarks/{landmark:path}")
def read_landmark(
    landmark: str,
    server: TheServer,
    caller: Caller,
    response: Response,
    language: Languages = "",
) -> LandmarkView | Illustrated:
    """Get a landmark by its id, own id or name. An app's key gets only the published fields."""
    catalogue = read_catalogue(server.store)
    found = LandmarkDirectory(catalogue).find(landmark)
    if caller.role is not Role.ADMIN:
        return illustrated(catalogue, found, given_languages(language))
    description = describe(catalogue, found, given_languages(language))
    tag(response, landmark_version(found))
    return landmark_view(catalogue, found).model_copy(update=dict(description))


@for_curators.post("/v1/landmarks", status_code=201)
def add_landmark(new: NewLandmark, server: TheServer, response: Response) -> LandmarkView:
    """Add a landmark with no photos. It may take the name of one that was removed."""

    def edit(draft: Catalogue) -> Landmark:
        return _patched(draft, LandmarkDirectory(draft).add(edits.usable_name(new.name), None), new)

    return _view(server.store, edit_catalogue(server.store, edit), response)


@for_curators.patch("/v1/landmarks/{landmark:path}")
def change_landmark(
    landmark: str, patch: LandmarkPatch, server: TheServer, seen: IfMatch, response: Response
) -> LandmarkView:
    """Change a landmark's name, own id, position or fields.

    What is left out stays as it is. If one change fails, none is made. Answers show the changes at
    once, with no training.
    """
    changed = edit_catalogue(
        server.store, lambda draft: _patched(draft, _as_seen(draft, landmark, seen), patch)
    )
    return _view(server.store, changed, response)


@for_curators.post("/v1/landmarks/{landmark:path}/merge")
def merge_landmark(landmark: str, merger: Merger, seen: IfMatch, edit: Undoable) -> LandmarkView:
    """Merge a landmark into another, which gets its photos."""

    def merge(draft: Catalogue) -> Landmark:
        _as_seen(draft, landmark, seen)
        return edits.merge_landmarks(draft, landmark, merger.into)

    return _view(edit.server.store, edit.run(merge), edit.response)


@for_curators.delete("/v1/landmarks/{landmark:path}")
def remove_landmark(
    landmark: str,
    seen: IfMatch,
    edit: Undoable,
    photos: Annotated[
        int | None,
        Query(
            description="How many photos you saw. If it now has more or fewer, the reply is 412."
        ),
    ] = None,
) -> LandmarkView:
    """Remove a landmark and its photos. No model will name it again."""

    def remove(draft: Catalogue) -> Landmark:
        found = _as_seen(draft, landmark, seen)
        if photos not in (None, held := len(draft.photo_ids_of(found.id))):
            raise StaleError(
                f"'{found.name}' now has {counted(held, 'photo')}, so nothing was done: look again"
            )
        return edits.remove_landmark(draft, found.id)

    return _view(edit.server.store, edit.run(remove), edit.response)


@for_tables.post("/v1/landmarks:import")
def import_landmarks(
    form: Annotated[TableForm, Form(media_type="multipart/form-data")],
    server: TheServer,
    dry_run: Annotated[bool, Query(description="List the changes, and store nothing.")] = False,
    column: Annotated[
        list[str] | None,
        Query(description="COLUMN=HEADING, such as `name=Titel`, for an unrecognised heading."),
    ] = None,
    crs: Annotated[
        str | None, Query(description="The positions' coordinate system, such as `EPSG:3006`.")
    ] = None,
    encoding: Annotated[
        str | None, Query(description="The file's text encoding, such as `cp1252`.")
    ] = None,
) -> ImportReport:
    """Add or update landmarks from CSV, a workbook, GeoJSON, KML or GPX, and list the changes."""
    options = TableOptions.typed(column, crs, encoding)
    listed = server.decoders.parse(parse_landmarks, table_in(form.table), options)
    return import_list(server.store, listed, dry_run)


@for_curators.get("/v1/landmarks:export", response_class=Response)
def export_landmarks(server: TheServer, format: Literal["csv", "geojson"] = "csv") -> Response:
    """Download all landmarks as a table that can be imported again."""
    write, media_type = EXPORTS[format]
    return Response(write(landmark_rows(read_catalogue(server.store))), media_type=media_type)


@for_curators.get("/v1/landmarks:fields")
def list_fields(server: TheServer, window: Paging) -> Page[publishing.FieldUse]:
    """List every free field that any landmark has, and whether apps see it."""
    return window.of(publishing.field_uses(read_catalogue(server.store)), list)


@for_admins.post("/v1/landmarks:publish")
def publish_fields(given: FieldNames, server: TheServer) -> FieldNames:
    """Let apps see these fields of every landmark."""
    edit_catalogue(server.store, lambda draft: publishing.publish_fields(draft, given.fields))
    return given


@for_admins.post("/v1/landmarks:unpublish")
def unpublish_fields(given: FieldNames, server: TheServer) -> FieldNames:
    """Hide these fields and their translations from apps, also in answers that are stored."""
    edit_catalogue(server.store, lambda draft: publishing.unpublish_fields(draft, given.fields))
    return given


@for_curators.get("/v1/landmarks:language")
def read_plain_language(server: TheServer) -> PlainLanguage:
    """Get the language of the landmarks' names, and of the fields that name no language."""
    return PlainLanguage(language=publishing.plain_language(read_catalogue(server.store)) or "")


@for_admins.put("/v1/landmarks:language")
def set_plain_language(given: PlainLanguage, server: TheServer) -> PlainLanguage:
    """Set the language of the landmarks' names, and of the fields that name no language.

    A visitor who prefers this language then gets those texts, and not a translation into their
    second choice.
    """
    edit_catalogue(server.store, lambda draft: publishing.set_plain_language(draft, given.language))
    return read_plain_language(server)


@cached_until_erasure(64)
def _listed_for_apps(
    store: Store,
    scope: Scope,
    revision: int,
    window: Window,
    search: str,
    sort: LandmarkOrder,
    languages: tuple[str, ...],
) -> bytes:
    catalogue = read_catalogue(store.within(scope))
    found = sorted_landmarks(catalogue, search_landmarks(catalogue, search), sort)
    page = window.of(found, lambda some: [illustrated(catalogue, it, languages) for it in some])
    return page.model_dump_json(serialize_as_any=True).encode()


def _as_seen(draft: Catalogue, reference: str, seen: IfMatch) -> Landmark:
    landmark = LandmarkDirectory(draft).find_to_change(reference)
    seen.require(landmark_version(landmark), f"'{landmark.name}'")
    return landmark


def _patched(draft: Catalogue, landmark: Landmark, patch: LandmarkPatch) -> Landmark:
    directory = LandmarkDirectory(draft)
    if patch.position is not None:
        landmark = replace(
            landmark, position=tags_in({"position": patch.position.strip()}).position
        )
    elif patch.model_fields_set & {"latitude", "longitude"}:
        landmark = replace(landmark, position=given_tags(patch.latitude, patch.longitude).position)
    if patch.own_id is not None:
        landmark = replace(
            landmark, own_id=clean_name(patch.own_id) if patch.own_id.strip() else None
        )
        edits.require_own_id(directory, landmark)
    if patch.name is not None:
        landmark = edits.renamed(landmark, patch.name)
    if (patch.name, patch.own_id) != (None, None):
        edits.require_own_name(directory, landmark)
    return edits.describe_landmark(draft, directory.put(landmark).id, patch.fields)


def _view(store: Store, landmark: Landmark, response: Response) -> LandmarkView:
    catalogue = read_catalogue(store)
    view = landmark_view(catalogue, catalogue.landmarks[landmark.id])
    tag(response, view.version)
    return view
