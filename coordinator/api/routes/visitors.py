"""What an app does besides recognising: looking around, and passing on its visitors' feedback."""

from functools import partial
from typing import Annotated

from anyio import to_thread
from fastapi import Form, Request, UploadFile
from pydantic import BaseModel, Field

from viewcone.coordinator.actions.feedback import erase_accepted, forget_withdrawn, withdraw_answer
from viewcone.coordinator.actions.keys import Key, Role
from viewcone.coordinator.actions.nearby import describe, nearest
from viewcone.coordinator.actions.recognition import QueryOptions
from viewcone.coordinator.api.access import Caller, TheServer, guarded_router
from viewcone.coordinator.api.kept_queries import erase_query
from viewcone.coordinator.api.limits import MIB
from viewcone.coordinator.api.privacy import Screen
from viewcone.coordinator.api.server import Server
from viewcone.coordinator.api.shapes import Body, TagFields
from viewcone.shared import hashes
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import Failure, NotFoundError, UnavailableError, UnreadablePhotoError
from viewcone.shared.feedback.answer_ids import NO_SUCH_ANSWER, Asked, asked_in
from viewcone.shared.feedback.copies import kept_copy
from viewcone.shared.feedback.replies import Description, Nearby, Receipt, Withdrawal
from viewcone.shared.feedback.senders import sender_of
from viewcone.shared.feedback.verdicts import Feedback, Origin, take_feedback
from viewcone.shared.photos.sources import Source
from viewcone.shared.photos.tags import Tags, given_tags
from viewcone.shared.recognizer.languages import given_languages

for_apps = guarded_router("Visitors", Role.APP)
for_feedback = guarded_router("Visitors", Role.APP, 32 * MIB, gate=Server.allow_feedback)
ROUTERS = for_apps, for_feedback

PATIENCE_S = 30


class Surroundings(Body):
    latitude: float
    """In degrees, WGS 84."""
    longitude: float
    radius: Annotated[float, Field(gt=0, le=50_000)] = 5000
    """In metres."""
    limit: Annotated[int, Field(ge=1, le=100)] = 20
    """The most landmarks to list."""
    language: str | None = None
    """The languages that are wanted, best first, such as `fr` or `pt-BR, es`."""
    only: str | None = None
    """FIELD=VALUE, such as `city=Stockholm`.

    Only the landmarks that have this value, and that lie within the key's scope, are considered.
    """


class NearbyList(BaseModel):
    items: list[Nearby] = Field(description="Nearest first.")


class FeedbackForm(TagFields):
    right: bool
    """Whether the answer was right. An "unknown" is right if the photo shows no landmark."""
    landmark: str | None = None
    """What the photo really shows: a landmark's id, own id or name, or `_unknown`."""
    photo: UploadFile | None = None
    """The photo, or a reduced or blurred copy. A curator will see it, so ask the visitor first.

    None of its metadata is kept: it has a position only if the fields here give one.
    """


@for_apps.post("/v1/landmarks:nearby")
def list_nearby(asked: Surroundings, server: TheServer, screen: Screen) -> NearbyList:
    """List the landmarks around a position, nearest first, whether or not they have photos.

    This is a POST so that no proxy logs the position.
    """
    position = asked.latitude, asked.longitude
    given_tags(*position)
    languages = given_languages(asked.language)
    catalogue = read_catalogue(server.store.within(screen.narrowing(asked.only)))

    def described(landmark: Landmark) -> Description:
        return describe(catalogue, screen.landmark(catalogue, landmark), languages)

    return NearbyList(items=nearest(catalogue, position, asked.radius, asked.limit, described))


@for_feedback.post("/v1/answers/{answer_id}/feedback")
async def give_feedback(
    answer_id: str,
    form: Annotated[FeedbackForm, Form(media_type="multipart/form-data")],
    request: Request,
    server: TheServer,
    caller: Caller,
) -> Receipt:
    """Say whether an answer was right.

    Only the key that got the answer may do so, and each answer counts once.
    """
    asked, tags = server.signer.read(answer_id, caller.id), form.tags()
    counter = server.counter if caller.role is Role.APP else None
    take = partial(take_feedback, server.store, server.service.settings, counter, asked)
    verdict = Feedback(form.right, form.landmark)
    if not (form.photo and form.photo.size):
        return await server.watchdog.run(take, verdict)
    with server.queries.place():
        sent, copy = await to_thread.run_sync(
            _copy_of, server, form.photo, tags, limiter=server.decoder_threads
        )
    receipt = await server.watchdog.run(take, verdict)
    if not receipt.photo_kept:
        seen = (
            asked if sent[:16] == asked.photo else await _recognised(server, request, caller, copy)
        )
        origin = Origin(sender_of(answer_id, caller.id), sent, seen)
        kept = await server.watchdog.run(take, verdict._replace(photo=copy, origin=origin))
        receipt.photo_kept = kept.photo_kept
    return receipt


@for_feedback.delete("/v1/answers/{answer_id}")
async def erase_answer(answer_id: str, server: TheServer, caller: Caller) -> Withdrawal:
    """Erase what was kept of an answer, even a photo that a curator has accepted.

    Only the key that got the answer may do so, at any time. If the request is cut short, repeat it.
    """
    asked, store = server.signer.verified(answer_id, caller.id), server.store
    photos = await server.watchdog.run(
        withdraw_answer, store, sender_of(answer_id, caller.id), asked
    )
    if not (asked or photos):
        raise NotFoundError(NO_SUCH_ANSWER)
    if asked and (folder := server.service.settings.keep_queries):
        await to_thread.run_sync(erase_query, folder, asked.job)
    if photos:
        act, limiter = server.decoders.act, server.decoder_threads
        await to_thread.run_sync(act, erase_accepted, photos, limiter=limiter)
        await server.watchdog.run(forget_withdrawn, store, photos)
    return Withdrawal()


def _copy_of(server: Server, photo: UploadFile, tags: Tags) -> tuple[str, bytes]:
    data = photo.file.read()
    with Source("photo", lambda: data).opened():
        return hashes.photo_id(data), server.decoders.run(kept_copy, data, tags)


async def _recognised(server: Server, request: Request, caller: Key, photo: bytes) -> Asked:
    """Recognise a photo that differs from the one that was asked about.

    Otherwise a visitor could send any picture under an answer that agrees with them.
    """
    options = QueryOptions(strictness=server.strictness_for(caller), scope=caller.scope)
    async with server.queries.holding([(Source("photo", lambda: photo), options)], None) as [it]:
        await server.queries.wait(request, [it], PATIENCE_S)
        if not it.ended.is_set():
            raise UnavailableError(f"no worker looked at the photo in {PATIENCE_S} s")
    if isinstance(outcome := it.outcome(), Failure):
        raise UnreadablePhotoError(f"photo: {outcome.error}")
    return asked_in(it.job, outcome)
