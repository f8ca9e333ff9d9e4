"""The regions of a reference photo: its landmark's parts, and what is ignored or blurred."""

from typing import Annotated

from pydantic import BaseModel, Field

from viewcone.coordinator.actions import regions
from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.actions.regions import Regions, RegionView, Size
from viewcone.coordinator.api.access import TheServer, guarded_router
from viewcone.coordinator.api.editing import Undoable
from viewcone.coordinator.api.server import Server
from viewcone.coordinator.api.shapes import Body
from viewcone.shared.catalogue import region_edits as edits
from viewcone.shared.catalogue.directory import find_photo
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.photos.regions import Kind

for_curators = guarded_router("Regions", Role.ADMIN, for_scopes=True)
ROUTERS = (for_curators,)


class NewRegion(Body):
    kind: Kind
    """Answers name a `part`, training leaves out an `ignore`, and apps see a `blur` blurred."""
    outline: Annotated[list[tuple[float, float]], Field(max_length=regions.MOST_CORNERS)]
    """The corners as [x, y], in the upright photo's pixels.

    An empty list says that the part cannot be seen in this photo.
    """
    name: str = ""
    """A part's name. If the landmark already has a part of that name, this is the same part."""
    fields: dict[str, str] = {}
    """A part's free fields, such as `description` or `name:fr`."""


class PartChange(Body):
    name: str | None = None
    fields: dict[str, str] = {}
    """Free fields, such as `description` or `name:fr`. An empty text deletes its field."""


class Proposals(BaseModel):
    items: list[RegionView]


@for_curators.get("/v1/photos/{photo_id}/regions")
def list_regions(photo_id: str, server: TheServer) -> Regions:
    """List the regions drawn on a photo, and the parts that the published model finds in it."""
    return server.decoders.deliver(regions.regions_of, photo_id)


@for_curators.get("/v1/photos/{photo_id}/regions:propose")
def propose_blurs(photo_id: str, server: TheServer) -> Proposals:
    """Propose boxes to blur round what looks like people and vehicles.

    Nothing is stored. Some are missed, so look at the photo too.
    """
    return Proposals(items=server.decoders.deliver(regions.proposed_blurs, photo_id))


@for_curators.post("/v1/photos/{photo_id}/regions", status_code=201)
def add_region(photo_id: str, new: NewRegion, server: TheServer, edit: Undoable) -> RegionView:
    """Draw a region on a photo.

    A part or a blur applies at once, and an ignored region applies from the next training.
    """
    size = _size(server, photo_id)
    drawn = new.kind, regions.in_shares(new.outline, size), new.name, new.fields
    return RegionView.of(
        edit.run(lambda draft: edits.add_region(draft, find_photo(draft, photo_id), *drawn)), size
    )


@for_curators.patch("/v1/photos/{photo_id}/regions/{region_id}")
def change_part(
    photo_id: str, region_id: str, change: PartChange, server: TheServer, edit: Undoable
) -> RegionView:
    """Rename or describe a part, in all the photos that it is drawn on."""
    size, asked = _size(server, photo_id), (region_id, change.name, change.fields)
    return RegionView.of(
        edit.run(lambda draft: edits.describe_part(draft, find_photo(draft, photo_id), *asked)),
        size,
    )


@for_curators.delete("/v1/photos/{photo_id}/regions/{region_id}")
def remove_region(photo_id: str, region_id: str, server: TheServer, edit: Undoable) -> RegionView:
    """Remove a region from a photo. A part ceases to exist once it is drawn on no photo."""
    size = _size(server, photo_id)
    return RegionView.of(
        edit.run(lambda draft: edits.remove_region(draft, find_photo(draft, photo_id), region_id)),
        size,
    )


def _size(server: Server, photo: str) -> Size:
    return server.decoders.act(regions.size_of, find_photo(read_catalogue(server.store), photo).id)
