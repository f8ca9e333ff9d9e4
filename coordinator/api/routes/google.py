"""Google Cloud Vision's landmark detection, so that an app moves over by changing its endpoint."""

from functools import partial

from fastapi import Request

from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.actions.recognition import QueryOptions
from viewcone.coordinator.api import google_protocol as protocol
from viewcone.coordinator.api.access import Caller, TheServer, guarded_router
from viewcone.coordinator.api.google_protocol import (
    AnnotateImageRequest,
    AnnotateImageResponse,
    Status,
)
from viewcone.coordinator.api.limits import MIB
from viewcone.coordinator.api.privacy import Screen
from viewcone.coordinator.api.queries import Ticket
from viewcone.coordinator.api.server import Server
from viewcone.coordinator.api.shapes import Only
from viewcone.shared.errors import BadInputError, Failure
from viewcone.shared.photos.sources import Source

# JSON is held in memory, unlike a form's file.
for_apps = guarded_router("Recognition", Role.APP, body_limit=40 * MIB, gate=Server.allow_query)
ROUTERS = (for_apps,)

PATIENCE_S = 60
ONLY_LANDMARKS = Status(code=protocol.UNIMPLEMENTED, message="only LANDMARK_DETECTION is offered")


@for_apps.post("/v1/images:annotate", response_model_exclude_none=True)
async def annotate_images(
    batch: protocol.BatchAnnotateImagesRequest,
    request: Request,
    server: TheServer,
    caller: Caller,
    screen: Screen,
    only: Only = None,
) -> protocol.BatchAnnotateImagesResponse:
    """Recognise photos as Google Cloud Vision's `LANDMARK_DETECTION` does.

    A photo that is not recognised gets an empty list of annotations.
    """
    responses = [AnnotateImageResponse(error=ONLY_LANDMARKS) for _ in batch.requests]
    scope = await server.watchdog.run(screen.narrowing, only) if only else ()
    options = partial(QueryOptions, strictness=server.strictness_for(caller), scope=scope)
    photos: dict[int, tuple[Source, QueryOptions]] = {}
    for index, asked in enumerate(batch.requests):
        try:
            if asked.landmark_feature:
                source = Source(f"image {index}", partial(bytes, asked.image.data()))
                photos[index] = source, options(asked.tags(), languages=asked.languages())
        except BadInputError as error:
            responses[index] = _refusal(protocol.INVALID_ARGUMENT, str(error))
    async with server.queries.holding(list(photos.values()), caller) as tickets:
        await server.queries.wait(request, tickets, PATIENCE_S)
        for index, ticket in zip(photos, tickets, strict=True):
            responses[index] = await server.watchdog.run(
                _response, batch.requests[index], ticket, screen
            )
    return protocol.BatchAnnotateImagesResponse(responses=responses)


def _response(asked: AnnotateImageRequest, ticket: Ticket, screen: Screen) -> AnnotateImageResponse:
    if not ticket.ended.is_set():
        return _refusal(protocol.DEADLINE_EXCEEDED, f"no worker answered in {PATIENCE_S} s")
    if not ticket.job.result:
        return _refusal(protocol.INTERNAL, "the query failed; the server's log says why")
    outcome = ticket.outcome()
    if isinstance(outcome, Failure):
        return _refusal(protocol.INVALID_ARGUMENT, outcome.error)
    assert asked.landmark_feature
    # An app that also asked for, say, SafeSearch must not take silence for a verdict.
    wants_more = any(each.type not in protocol.LANDMARK_DETECTION for each in asked.features)
    return AnnotateImageResponse(
        landmark_annotations=protocol.annotations_of(
            screen.answer(outcome), asked.landmark_feature
        ),
        error=ONLY_LANDMARKS if wants_more else None,
    )


def _refusal(code: int, message: str) -> AnnotateImageResponse:
    return AnnotateImageResponse(error=Status(code=code, message=message))
