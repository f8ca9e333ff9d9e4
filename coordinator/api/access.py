"""Who may call a route. All of it is settled before a byte of the body is read.

A key comes with each request and never in a cookie, so no other site's page can borrow one.
A route gets the server within its key's scope, and so cannot reach anything outside it.
"""

import secrets
from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException

from viewcone.coordinator.actions.keys import Key, Role, find_key, hashed
from viewcone.coordinator.api.errors import ErrorReply
from viewcone.coordinator.api.limits import MIB, client_of
from viewcone.coordinator.api.server import Server

Handler = Callable[[Request], Coroutine[Any, Any, Response]]

SECURITY_SCHEMES = {"key": {"type": "http", "scheme": "bearer"}}
ENVIRONMENT_KEY = Key(id="environment", name="VIEWCONE_API_KEY", role=Role.ADMIN)


def guarded_router(
    tag: str,
    role: Role,
    body_limit: int = MIB,
    gate: Callable[[Server, Key], None] | None = None,
    for_scopes: bool = False,
) -> APIRouter:
    """A router for keys of this role or above. `gate` may also refuse a request, by raising.

    An administrator's route is closed to scoped keys, unless it is `for_scopes`.
    """
    for_scopes = for_scopes or role is Role.APP

    class GuardedRoute(APIRoute):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            described: dict[str, Any] = {"security": [{"key": []}], "x-role": role.value}
            described["x-for-scopes"] = for_scopes
            options["openapi_extra"] = described | (options.get("openapi_extra") or {})
            super().__init__(*arguments, **options)

        def get_route_handler(self) -> Handler:
            handle = super().get_route_handler()

            async def guarded(request: Request) -> Response:
                server = request.app.state.server
                await _admit(server, request, role, for_scopes)
                if gate:
                    gate(server, request.state.key)
                with server.intake.limited(request, body_limit) as limited:
                    if role is Role.ADMIN:
                        return await server.replays.once(limited, request.state.key.id, handle)
                    return await handle(limited)

            return guarded

    errors: dict[int | str, dict[str, Any]] = {
        "default": {"model": ErrorReply, "description": "An error"}
    }
    return APIRouter(tags=[tag], route_class=GuardedRoute, responses=errors)


async def _admit(server: Server, request: Request, role: Role, for_scopes: bool) -> None:
    key = request.state.key = await _key_of(server, request)
    if role is Role.ADMIN and key.role is not Role.ADMIN:
        raise HTTPException(403, "this needs an administrator's key, and yours is an app's")
    if key.only and not for_scopes:
        raise HTTPException(403, "that concerns everyone, so it needs a key with no scope")
    server.allow_request(key, client_of(request))


async def _key_of(server: Server, request: Request) -> Key:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    secret = (
        request.headers.get("x-goog-api-key")
        or request.query_params.get("key")
        or (token.strip() if scheme.lower() == "bearer" else None)
    )
    challenge = {"WWW-Authenticate": "Bearer"}
    if not secret:
        raise HTTPException(401, "send a key, as the header Authorization: Bearer KEY", challenge)
    configured = server.service.settings.api_key
    if configured and secrets.compare_digest(hashed(secret), hashed(configured.get_secret_value())):
        return ENVIRONMENT_KEY
    if key := await server.watchdog.run(find_key, server.store, secret):
        return key
    raise HTTPException(401, "the key is not valid: it is mistyped, or was revoked", challenge)


async def _server(request: Request) -> Server:
    key = getattr(request.state, "key", None)
    return request.app.state.server.within(key.scope if key else ())


async def _caller(request: Request) -> Key:
    return request.state.key


TheServer = Annotated[Server, Depends(_server)]
Caller = Annotated[Key, Depends(_caller)]
