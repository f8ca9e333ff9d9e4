"""How things stand, and undoing what was changed lately."""

from bisect import bisect_left
from datetime import datetime

from pydantic import BaseModel

from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.actions.overview import Overview, overview_of
from viewcone.coordinator.actions.sorting import Backwards
from viewcone.coordinator.api.access import TheServer, guarded_router
from viewcone.coordinator.api.shapes import Page, Paging
from viewcone.shared.catalogue import changes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.records import Change
from viewcone.shared.catalogue.storage import read_catalogue

for_admins = guarded_router("Changes", Role.ADMIN)
ROUTERS = (for_admins,)


class ChangeView(BaseModel):
    id: str
    summary: str
    made_at: datetime
    undone: bool
    left_out: int  # photos that its undo did not reach, as they had changed or gone again


def _view(change: Change) -> ChangeView:
    return ChangeView.model_validate(change, from_attributes=True)


@for_admins.get("/v1/overview")
def read_overview(server: TheServer) -> Overview:
    """Counts, running jobs, and whether a training is due. `version` changes with them."""
    return overview_of(server.store, server.service.settings)


@for_admins.get("/v1/changes")
def list_changes(server: TheServer, window: Paging) -> Page[ChangeView]:
    """The removals, moves, merges and dismissals of the last VIEWCONE_JOB_DAYS, newest first."""
    kept, since = read_catalogue(server.store).changes.values(), server.service.settings.undo_since
    expired = bisect_left(kept, since, key=lambda change: change.made_at)
    return window.of(Backwards(kept, stop=expired), lambda page: list(map(_view, page)))


@for_admins.get("/v1/changes/{change_id}")
def read_change(change_id: str, server: TheServer) -> ChangeView:
    """The reply that made it has its id in the header `Change-Id`."""
    since = server.service.settings.undo_since
    return _view(changes.find_change(read_catalogue(server.store), change_id, since))


@for_admins.post("/v1/changes/{change_id}/undo")
def undo_change(change_id: str, server: TheServer) -> ChangeView:
    """What was changed again since stays as it is. Repeating this does nothing."""

    def edit(draft: Catalogue) -> Change:
        since = server.service.settings.undo_since
        return changes.undo_change(draft, changes.find_change(draft, change_id, since))

    return _view(edit_catalogue(server.store, edit))
