"""Recognising a photo."""

from functools import partial
from typing import Annotated

from fastapi import Form, Request, Response, UploadFile
from fastapi.responses import JSONResponse
from pydantic import Field
from starlette.exceptions import HTTPException

from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.actions.recognition import QueryOptions
from viewcone.coordinator.api.access import Caller, TheServer, guarded_router
from viewcone.coordinator.api.limits import MIB
from viewcone.coordinator.api.privacy import Screen
from viewcone.coordinator.api.routes.jobs import JobDetail, location_of
from viewcone.coordinator.api.server import Server
from viewcone.coordinator.api.shapes import Strictness, TagFields
from viewcone.shared.errors import Failure, UnreadablePhotoError
from viewcone.shared.names import MAX_NAME_CHARACTERS, printable
from viewcone.shared.photos.sources import Source
from viewcone.shared.recognizer.answers import Answer
from viewcone.shared.recognizer.languages import given_languages

for_apps = guarded_router("Recognition", Role.APP, body_limit=100 * MIB, gate=Server.allow_query)
ROUTERS = (for_apps,)


class QueryForm(TagFields):
    photo: UploadFile
    """JPEG, PNG, WebP, HEIC, AVIF or TIFF."""
    context: bool = True
    """If this is false, position and heading are ignored, even the photo's own."""
    language: str | None = None
    """The languages that are wanted, best first, such as `fr` or `pt-BR, es`.

    Names and fields then come from `name:fr` and the like.
    """
    only: str | None = None
    """FIELD=VALUE, such as `city=Stockholm`.

    Only the landmarks that have this value, and that lie within the key's scope, are considered.
    """
    strictness: Strictness | None = None
    """A factor on the odds that a landmark needs to be named.

    A higher one names fewer photos. The default is the key's.
    """
    model: str | None = None
    """The id of a model to use instead of the published one.

    It needs an administrator's key with no scope.
    """
    session: Annotated[str, Field(max_length=64)] | None = None
    """A random text that is the same for every frame of a live view.

    The field report counts those frames as one query.
    """
    wait: Annotated[float, Field(ge=0, le=120)] = 30
    """Seconds to wait for the answer. After that, the reply is a job to poll."""


@for_apps.post(
    "/v1/recognize",
    response_model=Answer,
    responses={202: {"model": JobDetail, "description": "A job to poll"}},
)
async def recognize(
    form: Annotated[QueryForm, Form(media_type="multipart/form-data")],
    request: Request,
    server: TheServer,
    caller: Caller,
    screen: Screen,
) -> Answer | Response:
    """Name the landmark in a photo. The answer's `landmark` is null if it is not recognised."""
    if form.model and (caller.role is not Role.ADMIN or caller.only):
        raise HTTPException(403, "this key can only use the published model")
    name = printable((form.photo.filename or "photo")[:MAX_NAME_CHARACTERS])
    source = Source(name, partial(_whole, form.photo))
    options = QueryOptions(
        form.tags(),
        form.context,
        form.model,
        server.strictness_for(caller, form.strictness),
        languages=given_languages(form.language),
        scope=await server.watchdog.run(screen.narrowing, form.only) if form.only else (),
    )
    async with server.queries.holding([(source, options)], caller, form.session) as [ticket]:
        if form.wait:
            await server.queries.wait(request, [ticket], form.wait)
        if not form.wait or not ticket.ended.is_set():
            ticket.handed_over = True
            detail = JobDetail.just_accepted(ticket.job).model_dump(mode="json")
            return JSONResponse(detail, 202, {"Location": location_of(ticket.job, request)})
    if isinstance(outcome := ticket.outcome(), Failure):
        raise UnreadablePhotoError(f"{name}: {outcome.error}")
    return await server.watchdog.run(screen.answer, server.signer.with_id(outcome, ticket.job))


def _whole(upload: UploadFile) -> bytes:
    upload.file.seek(0)
    return upload.file.read()
