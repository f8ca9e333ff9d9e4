"""How things stand, and undoing what was changed lately."""

from bisect import bisect_left
from functools import partial

from viewcone.coordinator.actions.changes import ChangeView, change_views
from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.actions.overview import Overview, overview_of
from viewcone.coordinator.actions.sorting import Backwards
from viewcone.coordinator.api.access import TheServer, guarded_router
from viewcone.coordinator.api.shapes import Page, Paging
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.changes import can_undo, find_change
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.catalogue.undo import undo
from viewcone.shared.errors import ConflictError

for_curators = guarded_router("Changes", Role.ADMIN, for_scopes=True)
ROUTERS = (for_curators,)


@for_curators.get("/v1/overview")
def read_overview(server: TheServer) -> Overview:
    """Get the catalogue's counts, the running jobs, and whether a training is due.

    `version` changes whenever the catalogue, the models or the list of running jobs does.
    """
    return overview_of(server.store, server.service.settings)


@for_curators.get("/v1/changes")
def list_changes(server: TheServer, window: Paging) -> Page[ChangeView]:
    """List the ingests and curators' decisions of the last VIEWCONE_JOB_DAYS, newest first."""
    catalogue = read_catalogue(server.store)
    kept, since = catalogue.changes.values(), server.service.settings.undo_since
    expired = bisect_left(kept, since, key=lambda change: change.made_at)
    return window.of(Backwards(kept, stop=expired), partial(change_views, server.store, catalogue))


@for_curators.get("/v1/changes/{change_id}")
def read_change(change_id: str, server: TheServer) -> ChangeView:
    """Get one change.

    The reply that made a change gives its id in the header `Change-Id`. An ingest's change has the
    id of its job.
    """
    catalogue, since = read_catalogue(server.store), server.service.settings.undo_since
    return change_views(server.store, catalogue, [find_change(catalogue, change_id, since)])[0]


@for_curators.post("/v1/changes/{change_id}/undo")
def undo_change(change_id: str, server: TheServer) -> ChangeView:
    """Undo a change.

    Whatever has been changed again since then stays as it is. Repeating the request does nothing.
    """

    def edit(draft: Catalogue) -> None:
        change = find_change(draft, change_id, server.service.settings.undo_since)
        if can_undo(draft, change):
            undo(draft, change.id)
        elif not change.undone:
            raise ConflictError("that can no longer be undone, as its photos have been deleted")

    edit_catalogue(server.store, edit)
    return read_change(change_id, server)
