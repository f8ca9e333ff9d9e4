"""Packs for phones, and ids for the answers that phones gave."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Annotated, NamedTuple

from fastapi import Request, Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from viewcone.coordinator.actions.keys import Key, Role
from viewcone.coordinator.actions.packs import PackIndex, build_pack
from viewcone.coordinator.api.access import Caller, TheServer, guarded_router
from viewcone.coordinator.api.caching import NOT_MODIFIED, revalidated
from viewcone.coordinator.api.decoder_pool import DecoderPool
from viewcone.coordinator.api.server import Server
from viewcone.coordinator.api.shapes import Body, Languages
from viewcone.shared.catalogue.cache import cached_until_erasure
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import NotFoundError
from viewcone.shared.feedback.answer_ids import ON_A_PHONE, Asked
from viewcone.shared.jobs.records import new_job_id
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.recognizer.languages import given_languages
from viewcone.shared.store.scope import Scope
from viewcone.shared.store.store import Store

KEPT_PACKS = 8
KEPT_INDEXES = 16  # of each pack, for different languages and strictnesses


def _require_offline_key(server: Server, key: Key) -> None:
    if not (key.offline or (key.role is Role.ADMIN and not key.only)):
        raise HTTPException(403, "this key may not take a pack: see `viewcone keys offline`")


for_packs = guarded_router("Offline", Role.APP, gate=_require_offline_key)
for_feedback = guarded_router("Offline", Role.APP, gate=Server.allow_feedback)
ROUTERS = for_packs, for_feedback

# A group of visitors' phones all ask at once, and should share one build.
_build_locks: dict[Scope, threading.Lock] = defaultdict(threading.Lock)


class _ServedPack(NamedTuple):
    contents: Mapping[str, bytes]  # by hash
    index_json: Callable[[float, tuple[str, ...]], bytes]  # for a strictness and languages


class PhonesAnswer(Body):
    model: Annotated[str, Field(pattern=r"^[0-9a-f]{1,64}$")]
    """The `model` of the pack's index, `pack.json`."""
    landmark_id: str
    """The id of the landmark with the highest score, whether or not the phone named it."""
    score: Annotated[float, Field(ge=0, le=1)]
    """That landmark's score."""
    named: bool
    """False if the phone said "unknown"."""


class AnswerId(BaseModel):
    id: str = Field(description="Feedback refers to this id. Store it before you send any.")


@for_packs.get("/v1/pack", response_model=PackIndex, responses=NOT_MODIFIED)
def read_pack(
    request: Request, server: TheServer, caller: Caller, language: Languages = ""
) -> Response:
    """Get the index of the published model's offline pack, for this key's scope and strictness."""
    languages = tuple(given_languages(language))
    index = _current(server).index_json(server.strictness_for(caller), languages)
    return revalidated(request, index, "application/json")


@for_packs.get("/v1/pack/{sha256}", response_class=Response)
def read_pack_file(sha256: str, server: TheServer) -> Response:
    """Download one of the `files` that the pack's index lists.

    A 404 means that the pack has changed, so read the index again.
    """
    if not (content := _current(server).contents.get(sha256)):
        raise NotFoundError("the pack has no such file, or has changed: read its index again")
    return Response(content, media_type="application/octet-stream")


@for_feedback.post("/v1/answers")
def add_answer(answer: PhonesAnswer, server: TheServer, caller: Caller) -> AnswerId:
    """Get an id for an answer that a phone gave from its pack, so that it can take feedback.

    The field report does not count the answer until it has feedback.
    """
    if answer.landmark_id not in read_catalogue(server.store).landmarks:
        raise NotFoundError("no landmark has that id")
    opinion = answer.model, answer.landmark_id, round(1000 * answer.score), int(answer.named)
    asked = Asked(new_job_id(), int(time.time()), ON_A_PHONE, *opinion)
    return AnswerId(id=server.signer.id_of(asked, caller.id))


def _current(server: Server) -> _ServedPack:
    store = server.store
    model, revision = REGISTRY.read(store).find(None).id, read_catalogue(store).revision
    with _build_locks[store.scope]:
        return _built(store, server.whole_decoders, store.scope, model, revision)


@cached_until_erasure(KEPT_PACKS)
def _built(
    store: Store, decoders: DecoderPool, scope: Scope, model: str, revision: int
) -> _ServedPack:
    pack = decoders.within(scope).deliver(build_pack, model)

    # The indexes are dropped with their pack, so none can list files that are no longer served.
    @lru_cache(KEPT_INDEXES)
    def index_json(strictness: float, languages: tuple[str, ...]) -> bytes:
        index = pack.index(read_catalogue(store.within(scope)), strictness, languages)
        return index.model_dump_json().encode()

    return _ServedPack(pack.contents, index_json)
