"""Which answer a visitor's photo came with, for as long as the store holds anything of the photo.

A link's name holds all of it, as hashes. It needs no secret, so it still works in a store that
was restored from an export.
"""

import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

from pydantic import BaseModel

from viewcone.shared import hashes
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.store import Store

# A link is written before its photo, and must not be taken for a leftover in between.
_GRACE_S = 3600


class SentPhoto(NamedTuple):
    sender: str
    photo: str  # the id of what was kept
    sent: str  # the id of the file that was sent

    @property
    def key(self) -> str:
        return f"{keys.SENDERS}{self.sender}/{self.photo}.{self.sent}"


class Arrival(BaseModel):
    at: int  # seconds since the epoch


def sender_of(answer_id: str, key_id: str) -> str:
    return hashes.digest(key_id, answer_id)


def unrecorded_sender(photo: str) -> str:
    """Before format 3 none was recorded, but a photo had to be the file that an answer names."""
    return hashes.digest("asked about", photo[:16])


def add_link(store: Store, link: SentPhoto, at: int) -> None:
    store.save(link.key, Arrival(at=at))


def links_of(store: Store, sender: str, since: int = 0) -> list[SentPhoto]:
    found = []
    for key in store.keys_under(f"{keys.SENDERS}{sender}/"):
        with suppress(LostObjectError):
            if not since or store.load(key, Arrival).at >= since:
                found.append(_link_at(key))
    return found


def every_link(store: Store) -> list[SentPhoto]:
    return list(map(_link_at, store.keys_under(keys.SENDERS)))


def kept_copies(store: Store, files: Collection[str]) -> list[str]:
    """The ids of the photos that were made from visitors' files with these ids."""
    return sorted({link.photo for link in every_link(store) if link.sent in files}) if files else []


def forget_senders(store: Store, photos: Collection[str]) -> None:
    drop_links(store, [link for link in every_link(store) if link.photo in photos])


def settled_links(store: Store) -> list[SentPhoto]:
    """Those whose photos have had time to arrive."""
    entries = store.entries(keys.SENDERS)
    return [_link_at(it.key) for it in entries if it.modified < time.time() - _GRACE_S]


def drop_links(store: Store, links: Iterable[SentPhoto]) -> None:
    for link in links:
        store.backend.delete(link.key)
        if not store.keys_under(folder := f"{keys.SENDERS}{link.sender}/"):
            store.backend.delete_under(folder)


def _link_at(key: str) -> SentPhoto:
    _, sender, name = key.split("/")
    return SentPhoto(sender, *name.split("."))
