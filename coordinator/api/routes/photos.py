"""Adding, showing and changing reference photos."""

from typing import Annotated

from anyio import to_thread
from fastapi import Form, Response, UploadFile
from pydantic import BaseModel, Field

from viewcone.coordinator.actions import photos
from viewcone.coordinator.actions.ingest import IngestPreview, preview_ingest, submit_ingest
from viewcone.coordinator.actions.keys import Key, Role
from viewcone.coordinator.actions.listings import PhotoView, photo_views
from viewcone.coordinator.api.access import Caller, TheServer, guarded_router
from viewcone.coordinator.api.deliveries import DeliveryForm, delivery_of
from viewcone.coordinator.api.limits import MIB
from viewcone.coordinator.api.routes.jobs import JobDetail, started
from viewcone.coordinator.api.server import Server
from viewcone.coordinator.api.shapes import Body, Page, Paging
from viewcone.shared.catalogue.photo_edits import Credit
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import NotFoundError
from viewcone.shared.photos.header import Header, read_header
from viewcone.shared.photos.limits import MAX_FILE_BYTES

UPLOAD_LIMIT = MAX_FILE_BYTES + MIB

for_apps = guarded_router("Photos", Role.APP)
for_admins = guarded_router("Photos", Role.ADMIN)
for_uploads = guarded_router("Photos", Role.ADMIN, body_limit=UPLOAD_LIMIT)
ROUTERS = for_uploads, for_admins, for_apps


class IngestForm(DeliveryForm):
    restore: bool = False
    """Bring back what was removed or moved since."""


class Chosen(Body):
    photos: Annotated[list[str], Field(min_length=1)]
    """Ids, own ids or source paths."""


class Move(Chosen):
    to: str
    """A landmark, or `_unknown`."""


class Crediting(Chosen):
    author: str | None = None
    licence: str | None = None
    showable: bool | None = None


class Changed(BaseModel):
    photos: list[str]


Ingest = Annotated[IngestForm, Form(media_type="multipart/form-data")]


@for_uploads.post("/v1/photos", status_code=202)
def ingest_photos(form: Ingest, server: TheServer, response: Response) -> JobDetail:
    """Add reference photos. A photo is known by its content, so sending it again is harmless."""
    with delivery_of(form) as delivery:
        return started(server, submit_ingest(server.store, delivery, form.restore), response)


@for_uploads.post("/v1/photos:preview")
def preview_photos(form: Ingest, server: TheServer) -> IngestPreview:
    """What adding these photos would do. Nothing is stored."""
    with delivery_of(form) as delivery:
        return server.decoders.act(preview_ingest, delivery, form.restore)


@for_uploads.post("/v1/photos:inspect")
def inspect_photo(photo: UploadFile, server: TheServer) -> Header:
    """What is read from a photo. Nothing is stored."""
    return server.decoders.run(read_header, photo.file.read())


@for_admins.get("/v1/photos")
def list_photos(
    server: TheServer, window: Paging, landmark: str | None = None, search: str = ""
) -> Page[PhotoView]:
    """All reference photos, or one landmark's, or those of `_unknown`.

    `search` looks for whole words in the file's name, the own id and the author.
    """
    catalogue = read_catalogue(server.store)
    found = photos.photos_of(catalogue, landmark, search)
    return window.of(found, lambda page: photo_views(catalogue, page))


@for_admins.post("/v1/photos:move")
def move_photos(move: Move, server: TheServer) -> Changed:
    """File photos under another landmark."""
    return Changed(photos=photos.move_photos(server.store, move.photos, move.to))


@for_admins.post("/v1/photos:credit")
def credit_photos(given: Crediting, server: TheServer) -> Changed:
    """Set photos' author and licence, and whether apps may see them."""
    credit = Credit(given.author, given.licence, given.showable)
    return Changed(photos=photos.credit_photos(server.store, given.photos, credit))


@for_admins.post("/v1/photos:remove")
def remove_photos(chosen: Chosen, server: TheServer) -> Changed:
    """Take photos out of the catalogue. A repeated ingest leaves them out."""
    return Changed(photos=photos.remove_photos(server.store, chosen.photos))


@for_apps.get(
    "/v1/photos/{photo_id}/thumbnail",
    response_class=Response,
    responses={200: {"content": {"image/jpeg": {}}}},
)
async def read_thumbnail(photo_id: str, server: TheServer, caller: Caller) -> Response:
    """A reference photo, reduced and with no EXIF. An app's key gets only showable ones."""
    limiter = server.decoder_threads
    jpeg = await to_thread.run_sync(_thumbnail, server, caller, photo_id, limiter=limiter)
    return Response(jpeg, media_type="image/jpeg")


def _thumbnail(server: Server, caller: Key, photo_id: str) -> bytes:
    photo = read_catalogue(server.store).photos.get(photo_id)
    if not photo or not (caller.role is Role.ADMIN or photo.details.showable):
        raise NotFoundError(f"there is no photo '{photo_id}' to show")
    return server.decoders.thumbnail(photo.id)
