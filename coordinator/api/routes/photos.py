"""Adding, showing and changing reference photos."""

from typing import Annotated

from anyio import to_thread
from fastapi import Form, Query, Request, Response, UploadFile
from pydantic import BaseModel, Field

from viewcone.coordinator.actions import photos
from viewcone.coordinator.actions.changes import stored_source
from viewcone.coordinator.actions.ingest import IngestPreview, preview_ingest, submit_ingest
from viewcone.coordinator.actions.keys import Key, Role
from viewcone.coordinator.actions.listings import PhotoView, photo_version, photo_views
from viewcone.coordinator.actions.sorting import PhotoOrder, sorted_photos
from viewcone.coordinator.actions.thumbnails import LONGEST_SIDE, reduced
from viewcone.coordinator.api.access import Caller, TheServer, guarded_router
from viewcone.coordinator.api.caching import NOT_MODIFIED, revalidated
from viewcone.coordinator.api.deliveries import DeliveryForm, delivery_of
from viewcone.coordinator.api.editing import IfMatch, Undoable, tag
from viewcone.coordinator.api.limits import MIB
from viewcone.coordinator.api.routes.jobs import JobDetail, Starter
from viewcone.coordinator.api.server import Server
from viewcone.coordinator.api.shapes import Body, Page, Paging
from viewcone.shared.catalogue import photo_edits
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import find_photo, photos_called
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.filing import require_filed_under
from viewcone.shared.catalogue.photo_edits import Credit
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import BadInputError, NotFoundError
from viewcone.shared.photos.header import Header, read_header
from viewcone.shared.photos.limits import MAX_FILE_BYTES

UPLOAD_LIMIT = MAX_FILE_BYTES + MIB

for_apps = guarded_router("Photos", Role.APP)
for_curators = guarded_router("Photos", Role.ADMIN, for_scopes=True)
for_uploads = guarded_router("Photos", Role.ADMIN, body_limit=UPLOAD_LIMIT, for_scopes=True)
for_queries = guarded_router("Photos", Role.APP, body_limit=100 * MIB, gate=Server.allow_query)
ROUTERS = for_uploads, for_queries, for_curators, for_apps


class IngestForm(DeliveryForm):
    restore: bool = False
    """Bring back photos that a curator has removed, and move back those that one has moved."""


class Chosen(Body):
    photos: Annotated[list[str], Field(min_length=1)]
    """The photos' ids, own ids or source paths."""
    skip_missing: bool = False
    """Pass over photos that are not found, rather than refuse the whole request."""
    filed_under: dict[str, str] = {}
    """Maps a photo's id to the id of the landmark, or `_unknown`, that you saw it under.

    If a photo has been moved since, the reply is 412 and nothing is done.
    """

    def ids_in(self, catalogue: Catalogue) -> list[str]:
        require_filed_under(catalogue, self.filed_under)
        there = (it for it in self.photos if not self.skip_missing or photos_called(catalogue, it))
        return photos.photo_ids(catalogue, list(there))


class Move(Chosen):
    to: str
    """A landmark's id, own id or name, or `_unknown`."""


class CreditFields(Body):
    author: str | None = None
    """An empty text clears it."""
    licence: str | None = None
    """An empty text clears it."""
    showable: bool | None = None
    """Whether apps may see the photo."""

    def credit(self) -> Credit:
        return Credit(self.author, self.licence, self.showable)


class Crediting(Chosen, CreditFields):
    pass


class PhotoPatch(CreditFields):
    own_id: str | None = None
    """The photo's id in your own systems."""


class Changed(BaseModel):
    photos: list[str]


class PhotoForm(BaseModel):
    photo: UploadFile


OnePhoto = Annotated[PhotoForm, Form(media_type="multipart/form-data")]
Ingest = Annotated[IngestForm, Form(media_type="multipart/form-data")]


@for_uploads.post("/v1/photos", status_code=202)
def ingest_photos(form: Ingest, server: TheServer, started: Starter) -> JobDetail:
    """Start a job that adds reference photos.

    A photo is known by its content, so sending it again is harmless.
    """
    with delivery_of(form, server.decoders) as delivery:
        job = server.decoders.deliver(submit_ingest, delivery, form.restore)
        return started(job)


@for_uploads.post("/v1/photos:preview")
def preview_photos(form: Ingest, server: TheServer) -> IngestPreview:
    """Report what `POST /v1/photos` would do with this form. Nothing is stored."""
    with delivery_of(form, server.decoders) as delivery:
        return server.decoders.deliver(preview_ingest, delivery, form.restore)


@for_uploads.post("/v1/photos:inspect")
def inspect_photo(form: OnePhoto, server: TheServer) -> Header:
    """Report the size, position and other tags that are read from a photo. Nothing is stored."""
    return server.decoders.run(read_header, form.photo.file.read())


@for_curators.get("/v1/photos")
def list_photos(
    server: TheServer,
    window: Paging,
    landmark: Annotated[
        str | None, Query(description="List only the photos of this landmark, or of `_unknown`.")
    ] = None,
    search: Annotated[
        str, Query(description="Looks for parts of the file's name, the own id and the author.")
    ] = "",
    sort: PhotoOrder = "oldest",
) -> Page[PhotoView]:
    """List reference photos.

    Sorting by `name` or by the time `taken` needs a `landmark` or a `search`.
    """
    if sort in ("name", "taken") and landmark is None and not search.strip():
        raise BadInputError(f"only a landmark's photos, or a search's, can be sorted by {sort}")
    catalogue = read_catalogue(server.store)
    found = sorted_photos(photos.photos_of(catalogue, landmark, search), sort)
    return window.of(found, lambda page: photo_views(catalogue, page))


@for_curators.get("/v1/photos/{photo_id}")
def read_photo(photo_id: str, server: TheServer, response: Response) -> PhotoView:
    """Get a reference photo's details by its id or its own id."""
    catalogue = read_catalogue(server.store)
    [view] = photo_views(catalogue, [find_photo(catalogue, photo_id)])
    tag(response, view.version)
    return view


@for_curators.patch("/v1/photos/{photo_id}")
def change_photo(
    photo_id: str, patch: PhotoPatch, server: TheServer, seen: IfMatch, response: Response
) -> PhotoView:
    """Change a photo's author, licence or own id, or whether apps may see it.

    What is left out stays as it is. If one change fails, none is made.
    """

    def edit(draft: Catalogue) -> str:
        photo = find_photo(draft, photo_id)
        seen.require(photo_version(photo), "this photo")
        photo_edits.credit_photos(draft, [photo.id], patch.credit())
        if patch.own_id is not None:
            photo_edits.identify_photo(draft, photo.id, patch.own_id)
        return photo.id

    return read_photo(edit_catalogue(server.store, edit), server, response)


@for_curators.post("/v1/photos:move")
def move_photos(move: Move, edit: Undoable) -> Changed:
    """File photos under another landmark."""

    def refile(draft: Catalogue) -> Changed:
        ids = move.ids_in(draft)
        photo_edits.move_photos(draft, ids, photos.landmark_id(draft, move.to))
        return Changed(photos=ids)

    return edit.run(refile)


@for_curators.post("/v1/photos:credit")
def credit_photos(given: Crediting, server: TheServer) -> Changed:
    """Set photos' author and licence, and whether apps may see them."""
    ids = given.ids_in(read_catalogue(server.store))
    return Changed(photos=photos.credit_photos(server.store, ids, given.credit()))


@for_curators.post("/v1/photos:remove")
def remove_photos(chosen: Chosen, edit: Undoable) -> Changed:
    """Take photos out of the catalogue. A later ingest of the same files leaves them out."""

    def remove(draft: Catalogue) -> Changed:
        photo_edits.remove_photos(draft, ids := chosen.ids_in(draft))
        return Changed(photos=ids)

    return edit.run(remove)


@for_apps.get(
    "/v1/photos/{photo_id}/thumbnail",
    response_class=Response,
    responses={200: {"content": {"image/jpeg": {}}}, **NOT_MODIFIED},
)
async def read_thumbnail(
    photo_id: str, request: Request, server: TheServer, caller: Caller
) -> Response:
    """Get a reference photo as a small JPEG with no metadata.

    An app's key gets only showable photos, with their blurs applied. A showable photo may be
    cached, but must be revalidated at each use. An `<img>` can give its key as `?key=`.
    """
    limiter = server.decoder_threads
    jpeg, is_showable = await to_thread.run_sync(
        _thumbnail, server, caller, photo_id, limiter=limiter
    )
    if not is_showable:
        return Response(jpeg, media_type="image/jpeg")
    reply = revalidated(request, jpeg, "image/jpeg")
    if server.service.settings.origins:  # an <img> does not say which site it is on
        reply.headers["Cross-Origin-Resource-Policy"] = "cross-origin"
    return reply


@for_queries.post(
    "/v1/photos:draw",
    response_class=Response,
    responses={200: {"content": {"image/jpeg": {}}}},
)
async def draw_photo(form: OnePhoto, server: TheServer) -> Response:
    """Convert a photo to a small upright JPEG, for a browser that cannot show its format.

    Nothing is stored. The header `Photo-Size` gives the photo's full size as WIDTHxHEIGHT, and an
    answer's outline is in those pixels.
    """
    draw, limiter = server.decoders.draw, server.decoder_threads
    with server.queries.place():
        jpeg, header = await to_thread.run_sync(draw, await form.photo.read(), limiter=limiter)
    size = {"Photo-Size": f"{header.width}x{header.height}"}
    return Response(jpeg, headers=size, media_type="image/jpeg")


def _thumbnail(server: Server, caller: Key, photo_id: str) -> tuple[bytes, bool]:
    catalogue = read_catalogue(server.store)
    photo = catalogue.photos.get(photo_id)
    is_showable = bool(photo and photo.details.showable)
    if not (is_showable or (caller.role is Role.ADMIN and stored_source(catalogue, photo_id))):
        raise NotFoundError(f"there is no photo '{photo_id}' to show")
    jpeg = server.decoders.thumbnail(photo_id)
    blurs = photo.details.outlines("blur") if photo else []
    if blurs and caller.role is not Role.ADMIN:
        jpeg = server.decoders.run(reduced, jpeg, LONGEST_SIDE, blurs)
    return jpeg, is_showable
