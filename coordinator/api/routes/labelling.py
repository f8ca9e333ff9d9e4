"""Labelling a pile of photos."""

from typing import Annotated

from fastapi import Form, Response, UploadFile

from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.actions.labelling import submit_labelling
from viewcone.coordinator.api.access import TheServer, guarded_router
from viewcone.coordinator.api.deliveries import DeliveryForm, delivery_of
from viewcone.coordinator.api.routes.jobs import JobDetail, started
from viewcone.coordinator.api.routes.photos import UPLOAD_LIMIT
from viewcone.coordinator.api.shapes import Body
from viewcone.shared.names import UNKNOWN_FOLDER

for_uploads = guarded_router("Photos", Role.ADMIN, body_limit=UPLOAD_LIMIT)
ROUTERS = (for_uploads,)


class PileForm(Body):
    photos: list[UploadFile]
    deep: bool | None = None
    """With or without learned features. Left out: as a training would."""


@for_uploads.post("/v1/photos:label", status_code=202)
def label_photos(
    form: Annotated[PileForm, Form(media_type="multipart/form-data")],
    server: TheServer,
    response: Response,
) -> JobDetail:
    """Group photos by place, and propose a landmark for each. The catalogue does not change.

    Then send each group to `POST /v1/photos` with its `landmark`. Its features are not made again.
    """
    pile = DeliveryForm(photos=form.photos, landmark=UNKNOWN_FOLDER)
    with delivery_of(pile, server.decoders) as it:
        job = server.decoders.deliver(submit_labelling, it.folders, it.name_of, form.deep)
    return started(server, job, response)
