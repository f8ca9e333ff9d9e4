"""Listing and changing landmarks. A landmark goes by its id, its own id or its name."""

from collections.abc import Callable
from typing import Annotated, Literal

from fastapi import Query, Response, UploadFile

from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.actions.landmark_lists import import_list
from viewcone.coordinator.actions.listings import (
    LandmarkView,
    landmark_rows,
    landmark_view,
)
from viewcone.coordinator.actions.nearby import describe
from viewcone.coordinator.api.access import Caller, TheServer, guarded_router
from viewcone.coordinator.api.deliveries import table_in
from viewcone.coordinator.api.limits import MIB
from viewcone.coordinator.api.shapes import Body, Page, Paging
from viewcone.coordinator.inputs.landmark_export import landmarks_as_csv, landmarks_as_geojson
from viewcone.coordinator.inputs.landmark_table import parse_landmarks
from viewcone.coordinator.inputs.notes import TableOptions
from viewcone.coordinator.inputs.sheets import MAX_TABLE_BYTES
from viewcone.shared.catalogue import landmark_edits as edits
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.landmark_import import ImportReport
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.field.replies import Description
from viewcone.shared.photos.tags import given_tags
from viewcone.shared.recognizer.languages import given_languages
from viewcone.shared.store.store import Store

for_admins = guarded_router("Landmarks", Role.ADMIN)
for_tables = guarded_router("Landmarks", Role.ADMIN, body_limit=MAX_TABLE_BYTES + MIB)
for_apps = guarded_router("Landmarks", Role.APP)
ROUTERS = for_admins, for_tables, for_apps

EXPORTS = {
    "csv": (landmarks_as_csv, "text/csv"),
    "geojson": (landmarks_as_geojson, "application/geo+json"),
}


class LandmarkPatch(Body):
    name: str | None = None
    latitude: float | None = None
    """With `longitude`. Null for both lets its photos' tags decide again."""
    longitude: float | None = None
    fields: dict[str, str] = {}
    """Free fields, which come back with each answer. An empty value deletes its field."""


class Merger(Body):
    into: str


@for_admins.get("/v1/landmarks")
def list_landmarks(server: TheServer, window: Paging, search: str = "") -> Page[LandmarkView]:
    """By name. Each word of `search` must begin a word of the name or the own id."""
    catalogue = read_catalogue(server.store)
    found = catalogue.search_landmarks(search)
    return window.of(found, lambda page: [landmark_view(catalogue, each) for each in page])


@for_apps.get("/v1/landmarks/{landmark:path}")
def read_landmark(
    landmark: str, server: TheServer, caller: Caller, language: str = ""
) -> LandmarkView | Description:
    """By its id, its own id or its name. An app's key gets only its description."""
    catalogue = read_catalogue(server.store)
    found = LandmarkDirectory(catalogue).find(landmark)
    description = describe(catalogue, found, given_languages(language))
    if caller.role is not Role.ADMIN:
        return description
    return landmark_view(catalogue, found).model_copy(update=dict(description))


@for_admins.patch("/v1/landmarks/{landmark:path}")
def change_landmark(landmark: str, patch: LandmarkPatch, server: TheServer) -> LandmarkView:
    """Rename, place or describe it. Answers change at once."""
    position = given_tags(patch.latitude, patch.longitude).position

    def edit(draft: Catalogue) -> Landmark:
        changed = edits.describe_landmark(draft, landmark, patch.fields)
        if patch.model_fields_set & {"latitude", "longitude"}:
            changed = edits.place_landmark(draft, changed.id, position)
        if patch.name is not None:
            changed = edits.rename_landmark(draft, changed.id, patch.name)
        return changed

    return _changed(server.store, edit)


@for_admins.post("/v1/landmarks/{landmark:path}/merge")
def merge_landmark(landmark: str, merger: Merger, server: TheServer) -> LandmarkView:
    """Make it and its photos part of another."""
    return _changed(server.store, lambda draft: edits.merge_landmarks(draft, landmark, merger.into))


@for_admins.delete("/v1/landmarks/{landmark:path}")
def remove_landmark(landmark: str, server: TheServer) -> LandmarkView:
    """Remove it and its photos. No model will name it again."""
    return _changed(server.store, lambda draft: edits.remove_landmark(draft, landmark))


@for_tables.post("/v1/landmarks:import")
def import_landmarks(
    table: UploadFile,
    server: TheServer,
    dry_run: bool = False,
    column: Annotated[list[str] | None, Query()] = None,
    crs: str | None = None,
    encoding: str | None = None,
) -> ImportReport:
    """Add or update landmarks from CSV, a workbook, GeoJSON, KML or GPX, and list the changes.

    With `dry_run`, nothing is stored. Each `column` is COLUMN=HEADING, such as `name=Titel`.
    """
    listed = parse_landmarks(table_in(table), TableOptions.typed(column, crs, encoding))
    return import_list(server.store, listed, dry_run)


@for_admins.get("/v1/landmarks:export", response_class=Response)
def export_landmarks(server: TheServer, format: Literal["csv", "geojson"] = "csv") -> Response:
    """All landmarks, as a table that can be imported again."""
    write, media_type = EXPORTS[format]
    return Response(write(landmark_rows(read_catalogue(server.store))), media_type=media_type)


def _changed(store: Store, edit: Callable[[Catalogue], Landmark]) -> LandmarkView:
    landmark, catalogue = edit_catalogue(store, edit), read_catalogue(store)
    return landmark_view(catalogue, catalogue.landmarks[landmark.id])
