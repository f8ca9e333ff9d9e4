"""Visitors' photos that wait for a curator.

Each is one object, whose name holds all that is known of it. So it comes and goes in one write,
and one listing tells the whole inbox.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

from pydantic import TypeAdapter

from viewcone.shared import hashes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import NotFoundError, UnreadablePhotoError
from viewcone.shared.feedback import senders
from viewcone.shared.feedback.answer_ids import DAY_S, Asked
from viewcone.shared.feedback.copies import kept_copy
from viewcone.shared.feedback.replies import InboxItem, ModelOpinion, Opinion
from viewcone.shared.jobs.records import job_id_at
from viewcone.shared.names import printable
from viewcone.shared.recognizer.answers import LIKELY
from viewcone.shared.settings import Settings
from viewcone.shared.store import keys
from viewcone.shared.store.backend import Entry
from viewcone.shared.store.scope import scope_id
from viewcone.shared.store.store import Store

MOST_PHOTOS = 1000
NO_LANDMARK = "none"
# A reviewed photo stays so long, unseen, so that an undo can put it back.
UNDO_S = 600
_LEAST_SURPRISE = 0.05  # another view of what the model knows well is still worth a little


class Note(NamedTuple):
    received: int  # seconds since the epoch
    expires: int
    model: str
    candidate: str
    per_mille: int
    is_named: int
    label: str  # the visitor's: a landmark's id, NO_LANDMARK, or empty if they gave none
    is_stripped: int = 0  # before format 3, a file was kept as it was sent
    scope: str = ""  # the id of its sender's scope


_NOTE = TypeAdapter(Note)


def add_photo(
    store: Store, settings: Settings, data: bytes, link: senders.SentPhoto, seen: Asked, label: str
) -> bool:
    """Returns whether the photo is now in the inbox. A full inbox drops its least useful photos."""
    photo, now, room = link.photo, time.time(), settings.inbox_mb * 1e6
    scope, store = scope_id(store.scope), store.whole  # all scopes share the room
    if len(data) > room or _is_settled(read_catalogue(store), photo, link.sent):
        return False
    store.upgrade()  # an earlier release would not erase it
    senders.add_link(store, link, int(now))
    earlier, expires = _entries_of(store, photo), int(now + settings.inbox_days * DAY_S)
    opinion = seen.model, seen.candidate, seen.per_mille, seen.is_named
    if not any(_is_current(it) and _note_of(it).label == label for it in earlier[-1:]):
        key = _put(store, data, Note(int(now), expires, *opinion, label, scope=scope))
        for outdated in {entry.key for entry in earlier} - {key}:  # the last verdict counts
            store.backend.delete(outdated)
    # Only after the write, so that neither an erasure nor another server's photo is missed.
    is_settled = _is_settled(read_catalogue(store), photo, link.sent)
    unwanted = [photo] if is_settled else _overflow(store, room)
    remove_photos(store, unwanted)
    if photo in unwanted and not is_on_record(read_catalogue(store), photo):
        senders.drop_links(store, [link])
    return photo not in unwanted


def read_inbox(store: Store) -> list[InboxItem]:
    """Most useful first."""
    return _ranked(read_catalogue(store), store.entries(keys.INBOX))


def find_items(store: Store, references: Sequence[str]) -> list[InboxItem]:
    """By their ids, whole or as lists shorten them."""
    items = {id_: item for item in read_inbox(store) for id_ in (item.id, item.id[:8])}
    if not items.keys() >= set(references):  # a list may be from before a photo was stripped
        for link in senders.every_link(store):
            if link.photo in items:
                items = dict.fromkeys((link.sent, link.sent[:8]), items[link.photo]) | items
    try:
        return list({items[each].id: items[each] for each in references}.values())
    except KeyError as missing:
        raise _not_waiting(missing.args[0]) from None


def photo_bytes(store: Store, photo: str) -> bytes:
    entries = filter(_is_current, _entries_of(store, photo))
    for entry in (it for it in entries if _is_in_scope(read_catalogue(store), _note_of(it))):
        if (stored := store.backend.get(entry.key)) and hashes.photo_id(stored.data) == photo:
            return stored.data
    raise _not_waiting(photo)


def waiting_photos(store: Store) -> set[str]:
    return {_photo_of(entry) for entry in store.entries(keys.INBOX)}


def remove_photos(store: Store, photos: Iterable[str]) -> None:
    for photo in photos:
        store.backend.delete_under(keys.inbox(photo))


def delete_reviewed(store: Store, at_once: str | None = None) -> None:
    """Delete the reviewed photos whose time for an undo is up, and those of the change `at_once`.

    They are first parted from their change, so that no undo brings back a photo that is gone.
    """
    due = job_id_at(datetime.fromtimestamp(time.time() - UNDO_S, UTC))

    def overdue(catalogue: Catalogue) -> list[str]:
        reviews = catalogue.reviewed.starting("")
        return [photo for photo, change in reviews if change < due or change == at_once]

    def close(draft: Catalogue) -> list[str]:
        draft.reviewed.update(dict.fromkeys(photos := overdue(draft), ""))
        return photos

    def forget(draft: Catalogue) -> None:
        for photo in photos:
            if draft.reviewed.get(photo) == "":
                del draft.reviewed[photo]

    if overdue(read_catalogue(store)):
        remove_photos(store, photos := edit_catalogue(store, close))
        edit_catalogue(store, forget)


def expire_inbox(store: Store) -> None:
    entries, catalogue = store.entries(keys.INBOX), read_catalogue(store)
    wanted = {_photo_of(it) for it in entries if _is_waiting(catalogue, it)} | {*catalogue.reviewed}
    remove_photos(store, set(map(_photo_of, entries)) - wanted)
    for entry in entries:
        if _photo_of(entry) in wanted and not _is_current(entry):  # it was sent again since
            store.backend.delete(entry.key)


def unstripped_photos(store: Store, since: int = 0) -> list[str]:
    """The photos that an earlier release kept as they were sent, metadata and all."""
    notes = ((_photo_of(entry), _note_of(entry)) for entry in store.entries(keys.INBOX))
    return sorted({photo for photo, it in notes if not it.is_stripped and it.received >= since})


def strip_photo(store: Store, photo: str) -> str:
    """Replace one of `unstripped_photos` by its `kept_copy`, and return the id that it has now."""
    entries = list(filter(_is_current, _entries_of(store, photo)))
    if not entries or (note := _note_of(entries[0])).is_stripped:
        return photo
    data = kept_copy(photo_bytes(store, photo))
    link = senders.SentPhoto(senders.unrecorded_sender(photo), hashes.photo_id(data), photo)
    store.upgrade()
    senders.add_link(store, link, note.received)
    # Whoever erases the photo from here on finds the link, and whoever did before is noticed.
    if store.has(entries[0].key):
        _put(store, data, note)
        if not store.has(link.key) or _is_settled(read_catalogue(store), link.photo, photo):
            remove_photos(store, [link.photo])
        for entry in entries if link.photo == photo else ():
            store.backend.delete(entry.key)
    remove_photos(store, {photo} - {link.photo})
    return link.photo


def strip_inbox(store: Store) -> None:
    """These files were recognised before they were kept, so no decoder will crash on them."""
    for photo in unstripped_photos(store):
        with suppress(NotFoundError, UnreadablePhotoError):
            strip_photo(store, photo)


def is_on_record(catalogue: Catalogue, photo: str) -> bool:
    """Whether it is in use, or was taken out and may have left something."""
    return any(photo in it for it in (catalogue.photos, catalogue.checks, catalogue.tombstones))


def _put(store: Store, data: bytes, note: Note) -> str:
    name = ".".join(map(str, note._replace(is_stripped=1))).removesuffix(".")
    key = keys.inbox(hashes.photo_id(data)) + name
    store.backend.put(key, data)
    return key


def _overflow(store: Store, room: float) -> list[str]:
    entries = store.entries(keys.INBOX)
    if len(entries) <= MOST_PHOTOS and sum(entry.size for entry in entries) <= room:
        return []
    catalogue, kept = read_catalogue(store), set[str]()
    # The scopes that sent them take turns, so that one's visitors cannot crowd out another's.
    scopes = {_photo_of(entry): _note_of(entry).scope for entry in entries}
    items, taken, turns = _ranked(catalogue, entries), defaultdict[str, float](float), {}
    for item in items:
        turns[item.id] = taken[scopes[item.id]]
        taken[scopes[item.id]] += max(item.bytes, room / MOST_PHOTOS)
    for item in sorted(items, key=lambda item: turns[item.id]):
        if len(kept) < MOST_PHOTOS and item.bytes <= room:
            kept.add(item.id)
            room -= item.bytes
    return sorted(set(map(_photo_of, entries)) - kept - {*catalogue.reviewed})


def _ranked(catalogue: Catalogue, entries: Iterable[Entry]) -> list[InboxItem]:
    """A photo is worth what it surprises the model, shared among its landmark's other photos."""
    latest = {_photo_of(it): it for it in entries if _is_waiting(catalogue, it)}
    items = [
        _item(catalogue, it) for it in latest.values() if _is_in_scope(catalogue, _note_of(it))
    ]
    items.sort(key=lambda item: (-item.usefulness, item.received_at, item.id))
    held = cache(lambda landmark: len(catalogue.photo_ids_of(landmark)))
    ahead: Counter[str | None] = Counter()
    for item in items:
        subject = (item.visitor and item.visitor.landmark_id) or item.model.landmark_id
        ahead[subject] += 1
        item.usefulness = round(item.usefulness / (held(subject) + ahead[subject]), 6)
    return sorted(items, key=lambda item: -item.usefulness)


def _item(catalogue: Catalogue, entry: Entry) -> InboxItem:
    """Its usefulness is still the model's surprise alone."""

    def opinion(id_: str) -> Opinion | None:
        landmark = catalogue.successor(id_)
        return Opinion(landmark=landmark.name, landmark_id=landmark.id) if landmark else None

    note = _note_of(entry)
    if catalogue.scope and not catalogue.successor(note.candidate):
        note = note._replace(per_mille=0, is_named=0)
    first, confidence = opinion(note.candidate) or Opinion(), note.per_mille / 1000
    visitor = Opinion() if note.label == NO_LANDMARK else opinion(note.label)
    # The model has an opinion on one landmark at most. If that is unlikely, it sees none.
    agrees = visitor == (first if note.is_named or confidence >= LIKELY else Opinion())
    if visitor and visitor.landmark_id:
        surprise = 1 - confidence if visitor == first else 1
    else:
        surprise = confidence
    return InboxItem(
        id=_photo_of(entry),
        received_at=datetime.fromtimestamp(note.received, UTC),
        expires_at=datetime.fromtimestamp(note.expires, UTC),
        bytes=entry.size,
        model=ModelOpinion(
            **dict(first), model=note.model, confidence=confidence, named=bool(note.is_named)
        ),
        visitor=visitor,
        agrees=agrees,
        usefulness=max(surprise, _LEAST_SURPRISE),
    )


def _is_waiting(catalogue: Catalogue, entry: Entry) -> bool:
    return _is_current(entry) and not _is_settled(catalogue.whole, _photo_of(entry))


def _is_in_scope(catalogue: Catalogue, note: Note) -> bool:
    """A photo's scope is that of the landmark that the visitor or answer named, or its sender's."""
    named = note.label.removeprefix(NO_LANDMARK) or (note.candidate if note.is_named else "")
    is_own = catalogue.successor(named) if named else note.scope == scope_id(catalogue.scope)
    return not catalogue.scope or bool(is_own)


def _is_settled(catalogue: Catalogue, *ids: str) -> bool:
    """A curator has already taken it in, or thrown it out."""
    places = catalogue.photos, catalogue.checks, catalogue.removed_photos, catalogue.erased_photos
    return any(photo in place for photo in ids for place in (*places, catalogue.reviewed))


def _is_current(entry: Entry) -> bool:
    return _note_of(entry).expires > time.time()


def _entries_of(store: Store, photo: str) -> list[Entry]:
    return store.entries(keys.inbox(photo)) if keys.is_own(keys.original(photo)) else []


def _photo_of(entry: Entry) -> str:
    return entry.key.split("/")[1]


def _note_of(entry: Entry) -> Note:
    return _NOTE.validate_python(keys.last_name(entry.key).split("."))


def _not_waiting(reference: str) -> NotFoundError:
    shown = printable(reference[:40])
    return NotFoundError(f"the inbox has no photo '{shown}': it may be reviewed, or have expired")
