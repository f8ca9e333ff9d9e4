"""How the server is, and what it offers."""

import json
import re
from typing import Any

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.actions.space import Space
from viewcone.coordinator.api.access import SECURITY_SCHEMES, TheServer, guarded_router
from viewcone.coordinator.api.errors import ErrorReply

for_anyone = APIRouter(tags=["Status"])
for_apps = guarded_router("Status", Role.APP)
for_admins = guarded_router("Status", Role.ADMIN)
ROUTERS = for_anyone, for_apps, for_admins


class Health(BaseModel):
    status: str = "ok"


@for_anyone.get("/healthz")
async def check_health() -> Health:
    """Check that the server's process is alive."""
    return Health()


@for_anyone.get("/readyz", responses={503: {"model": ErrorReply}})
async def check_readiness(server: TheServer) -> Health:
    """Check that a query would be answered now.

    The reply is 503 unless the store and the broker answer, a worker takes queries, and the
    published model, if there is one, can be loaded.
    """
    if cause := await server.readiness.obstacle():
        raise HTTPException(503, cause)
    return Health()


@for_admins.get("/metrics", response_class=Response)
def read_metrics(server: TheServer) -> Response:
    """Get queue depth, latency, the published model's age and the field report, for Prometheus."""
    server.counter.save()
    return Response(server.metrics.exposition(server.store), media_type=CONTENT_TYPE_LATEST)


@for_admins.get("/v1/space")
def read_space(server: TheServer) -> Space:
    """Get the bytes that the store holds, by kind, and the bytes that its disk has left."""
    return server.space.read()


@for_apps.get("/openapi.json", response_model=dict[str, Any])
def describe_api(request: Request) -> Response:
    """Get this API as an OpenAPI document. Each operation's `x-role` is the role that it needs."""
    document = request.app.openapi()
    document["components"]["securitySchemes"] = SECURITY_SCHEMES
    # A generated client gets its types' names from these, and pydantic's are like `Page_Key_`.
    text = re.sub(r'(?<=["/])Page[_\[](\w+)[_\]](?=")', r"\1Page", json.dumps(document))
    return Response(text, media_type="application/json")
