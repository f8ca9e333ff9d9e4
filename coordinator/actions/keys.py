"""The keys of the HTTP API. The store holds only their hashes."""

import hashlib
import secrets
from datetime import UTC, datetime
from enum import StrEnum

from pydantic import BaseModel, Field

from viewcone.shared.errors import ConflictError, NotFoundError
from viewcone.shared.names import clean_name
from viewcone.shared.store import keys
from viewcone.shared.store.mutable_record import MutableRecord
from viewcone.shared.store.scope import Scope, scope_of
from viewcone.shared.store.store import Store

# All the phones that run an app share its key, so this is generous.
REQUESTS_PER_MINUTE = 1800
# One address may use a sixth of that. A school class on one Wi-Fi needs this much.
ADDRESS_SHARE, LEAST_PER_ADDRESS = 1 / 6, 300


class Role(StrEnum):
    ADMIN = "admin"
    APP = "app"


class Key(BaseModel):
    id: str = Field(description="It stands for the key in the log.")
    name: str = Field(description="Who or what it is for.")
    role: Role = Field(description="An administrator's key can change things.")
    only: str | None = Field(
        default=None, description="FIELD=VALUE. No other landmarks exist for this key."
    )
    strictness: float | None = Field(
        default=None, description="If it is null, VIEWCONE_STRICTNESS applies."
    )
    offline: bool = Field(default=False, description="Whether it may download an offline pack.")
    per_minute: int | None = Field(
        default=None, description="How many requests a minute it may make. Null means no limit."
    )
    per_address: int | None = Field(
        default=None, description="How many of those may come from one address."
    )
    created_at: datetime | None = Field(default=None, description="When it was made.")

    @property
    def scope(self) -> Scope:
        return scope_of(self.only)


class NewKey(Key):
    secret: str  # shown this once


class Keyring(BaseModel):
    by_hash: dict[str, Key] = {}


KEYRING = MutableRecord(keys.KEYRING, Keyring)


def hashed(secret: str) -> str:
    # A secret is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def list_keys(store: Store) -> list[Key]:
    return list(KEYRING.read(store).by_hash.values())


def find_key(store: Store, secret: str) -> Key | None:
    return KEYRING.read(store).by_hash.get(hashed(secret))


def add_key(
    store: Store,
    name: str,
    role: Role,
    per_minute: int = REQUESTS_PER_MINUTE,
    per_address: int | None = None,
    only: str | None = None,
    strictness: float | None = None,
    offline: bool = False,
) -> NewKey:
    per_address = per_address or max(round(ADDRESS_SHARE * per_minute), LEAST_PER_ADDRESS)
    secret = f"vc_{secrets.token_urlsafe(32)}"
    key = Key(
        id=secrets.token_hex(4),
        name=clean_name(name),
        role=role,
        per_minute=per_minute if role is Role.APP else None,
        per_address=min(per_address, per_minute) if role is Role.APP else None,
        only=next(iter(scope_of(only)), None),
        strictness=strictness,
        offline=offline,
        created_at=datetime.now(UTC),
    )

    def edit(ring: Keyring) -> tuple[Keyring, NewKey]:
        if any(other.name == key.name for other in ring.by_hash.values()):
            raise ConflictError(f"there is already a key '{key.name}': choose another name")
        after = Keyring(by_hash=ring.by_hash | {hashed(secret): key})
        return after, NewKey(**dict(key), secret=secret)

    return KEYRING.change(store, edit)


def revoke_key(store: Store, reference: str) -> Key:
    """Drop the key with this id or name. Every server refuses it from its next request on."""

    def edit(ring: Keyring) -> tuple[Keyring, Key]:
        kept = dict(ring.by_hash)
        key = kept.pop(_hash_of(ring, reference))
        return Keyring(by_hash=kept), key

    return KEYRING.change(store, edit)


def allow_offline(store: Store, reference: str, offline: bool) -> Key:
    def edit(ring: Keyring) -> tuple[Keyring, Key]:
        digest = _hash_of(ring, reference)
        key = ring.by_hash[digest].model_copy(update={"offline": offline})
        return Keyring(by_hash=ring.by_hash | {digest: key}), key

    return KEYRING.change(store, edit)


def _hash_of(ring: Keyring, reference: str) -> str:
    for digest, key in ring.by_hash.items():
        if clean_name(reference) in (key.id, key.name):
            return digest
    # The reference is not repeated, in case it is the secret itself.
    raise NotFoundError("no key has that id or name: see `viewcone keys`")
