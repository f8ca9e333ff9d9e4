"""Labelling photos: in one request, or as a pile that the server keeps."""

from typing import Annotated, Self

from fastapi import Form, Query, UploadFile
from pydantic import Field, model_validator

from viewcone.coordinator.actions import pile as actions
from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.actions.labelling import submit_grouping, submit_labelling
from viewcone.coordinator.actions.photos import landmark_id
from viewcone.coordinator.api.access import TheServer, guarded_router
from viewcone.coordinator.api.deliveries import DeliveryForm, delivery_of
from viewcone.coordinator.api.editing import Undoable
from viewcone.coordinator.api.routes.jobs import JobDetail, Starter
from viewcone.coordinator.api.routes.photos import UPLOAD_LIMIT, Changed
from viewcone.coordinator.api.shapes import Body
from viewcone.shared.catalogue import pile
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.ingestion import IngestCounts
from viewcone.shared.catalogue.landmark_edits import add_landmark
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.jobs.records import new_job_id
from viewcone.shared.names import UNKNOWN_FOLDER

for_uploads = guarded_router("Labelling", Role.ADMIN, body_limit=UPLOAD_LIMIT, for_scopes=True)
for_curators = guarded_router(
    "Labelling", Role.ADMIN, body_limit=UPLOAD_LIMIT // 32, for_scopes=True
)
ROUTERS = for_uploads, for_curators


class PileForm(Body):
    photos: list[UploadFile]


class LabelForm(PileForm):
    deep: bool | None = None
    """Whether to use learned features. If this is left out, it is decided as for a training."""


class PiledPhotos(Body):
    photos: Annotated[list[str], Field(min_length=1)]
    """The photos' ids. Those that no longer wait in the pile are passed over."""


class Ticks(PiledPhotos):
    ticked: bool
    """Whether these photos are marked as belonging to their group."""


class Filing(PiledPhotos):
    landmark: str | None = None
    """The id, own id or name of a landmark in the catalogue, or `_unknown`."""
    new_landmark: str | None = None
    """Instead of `landmark`, the name of a landmark to add.

    It is added even if another landmark once had that name.
    """

    @model_validator(mode="after")
    def _has_one_landmark(self) -> Self:
        if (self.landmark is None) == (self.new_landmark is None):
            raise ValueError("give either landmark or new_landmark")
        return self


@for_uploads.post("/v1/photos:label", status_code=202)
def label_photos(
    form: Annotated[LabelForm, Form(media_type="multipart/form-data")],
    server: TheServer,
    started: Starter,
) -> JobDetail:
    """Start a job that groups photos by place, and proposes a landmark for each group.

    The catalogue does not change. To add a group, send its photos to `POST /v1/photos` with their
    `landmark`. Their features are not computed again.
    """
    given = DeliveryForm(photos=form.photos, landmark=UNKNOWN_FOLDER)
    with delivery_of(given, server.decoders, videos=False) as it:
        job = server.decoders.deliver(submit_labelling, it.folders, it.name_of, form.deep)
    return started(job)


@for_uploads.post("/v1/pile")
def add_to_pile(
    form: Annotated[PileForm, Form(media_type="multipart/form-data")], server: TheServer
) -> actions.PileReport:
    """Add photos to the pile, where they wait to be labelled.

    Send as many requests as you like, and then call `POST /v1/pile:group`.
    """
    given = DeliveryForm(photos=form.photos, landmark=UNKNOWN_FOLDER)
    with delivery_of(given, server.decoders) as delivery:
        return server.decoders.deliver(actions.add_to_pile, delivery)


@for_curators.post("/v1/pile:group", status_code=202)
def group_pile(server: TheServer, started: Starter) -> JobDetail:
    """Start a job that groups the pile's ungrouped photos, and proposes landmarks for them."""
    return started(submit_grouping(server.store))


@for_curators.get("/v1/pile")
def read_pile(
    server: TheServer,
    sort: Annotated[
        actions.PileOrder, Query(description="The order of the group's photos.")
    ] = "position",
) -> actions.PileView:
    """Get the pile's next group, and the numbers of groups and ungrouped photos that wait."""
    return actions.pile_view(read_catalogue(server.store), sort)


@for_curators.post("/v1/pile:tick")
def tick_piled(ticks: Ticks, server: TheServer) -> Changed:
    """Save which photos of a group are ticked, so that anyone can go on with that group later."""

    def edit(draft: Catalogue) -> Changed:
        waiting = pile.waiting_among(draft, ticks.photos)
        pile.revise(draft, waiting, is_ticked=ticks.ticked)
        return Changed(photos=[piled.incoming.photo for piled in waiting])

    return edit_catalogue(server.store, edit)


@for_curators.post("/v1/pile:postpone")
def postpone_piled(chosen: PiledPhotos, server: TheServer) -> Changed:
    """Move these photos into a group of their own at the end of the pile."""
    last = new_job_id()

    def edit(draft: Catalogue) -> Changed:
        pile.revise(draft, waiting := pile.waiting_among(draft, chosen.photos), group=last)
        return Changed(photos=[piled.incoming.photo for piled in waiting])

    return edit_catalogue(server.store, edit)


@for_curators.post("/v1/pile:file")
def file_piled(filing: Filing, edit: Undoable) -> IngestCounts:
    """Add photos from the pile to a landmark. If one of them fails, none is added."""

    def file(draft: Catalogue) -> IngestCounts:
        def landmark() -> str | None:
            if filing.landmark is not None:
                return landmark_id(draft, filing.landmark)
            return add_landmark(draft, f"{filing.new_landmark}", edit.id).id

        return actions.file_piled(draft, edit.id, filing.photos, landmark)

    return edit.run(file, is_ingest=True)


@for_curators.post("/v1/pile:discard")
def discard_piled(chosen: PiledPhotos, edit: Undoable) -> Changed:
    """Drop photos from the pile. They are deleted once that can no longer be undone."""

    def discard(draft: Catalogue) -> Changed:
        pile.revise(draft, waiting := pile.waiting_among(draft, chosen.photos), decided_by=edit.id)
        return Changed(photos=[piled.incoming.photo for piled in waiting])

    return edit.run(discard)
