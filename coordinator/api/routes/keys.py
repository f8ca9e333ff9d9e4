"""Making and revoking keys."""

from typing import Annotated

from pydantic import Field

from viewcone.coordinator.actions import keys
from viewcone.coordinator.actions.keys import Key, NewKey, Role
from viewcone.coordinator.api.access import Caller, TheServer, guarded_router
from viewcone.coordinator.api.shapes import Body, Page, Paging, Strictness

for_apps = guarded_router("Keys", Role.APP)
for_admins = guarded_router("Keys", Role.ADMIN)
ROUTERS = for_apps, for_admins


class KeyRequest(Body):
    name: str
    """Who or what the key is for. No two keys can have the same name."""
    role: Role = Role.APP
    """An administrator's key can change the catalogue, and an app's key cannot."""
    per_minute: Annotated[int, Field(ge=1, le=10**9)] = keys.REQUESTS_PER_MINUTE
    """How many requests a minute an app's key may make."""
    per_address: Annotated[int, Field(ge=1, le=10**9)] | None = None
    """How many of those may come from one address. The default is a sixth, and at least 300."""
    only: str | None = None
    """FIELD=VALUE, such as `city=Stockholm`. No other landmarks then exist for this key."""
    strictness: Strictness | None = None
    """The strictness of this key's queries, instead of VIEWCONE_STRICTNESS."""
    offline: bool = False
    """Whether the key may download an offline pack.

    A pack also holds what was learnt from photos that apps may not see.
    """


class KeyChange(Body):
    offline: bool
    """Whether the key may download an offline pack."""


@for_apps.get("/v1/me")
async def read_own_key(caller: Caller) -> Key:
    """Get the name, role and scope of the key that makes this request."""
    return caller


@for_admins.get("/v1/keys")
def list_keys(server: TheServer, window: Paging) -> Page[Key]:
    """List the keys in the store. VIEWCONE_API_KEY is not among them."""
    return window.of(keys.list_keys(server.store), list)


@for_admins.post("/v1/keys", status_code=201)
def add_key(asked: KeyRequest, server: TheServer) -> NewKey:
    """Make a key. Its secret is given in this reply, and never again."""
    return keys.add_key(server.store, **dict(asked))


@for_admins.patch("/v1/keys/{key_id}")
def change_key(key_id: str, change: KeyChange, server: TheServer) -> Key:
    """Allow or forbid offline packs for a key, given by its id or name.

    Its secret stays the same, so its links and QR codes go on working.
    """
    return keys.allow_offline(server.store, key_id, change.offline)


@for_admins.delete("/v1/keys/{key_id}")
def revoke_key(key_id: str, server: TheServer) -> Key:
    """Revoke a key, given by its id or name. Every server refuses it from its next request on."""
    return keys.revoke_key(server.store, key_id)
