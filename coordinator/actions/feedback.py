"""Erasing what was kept of an answer, at the wish of the key that asked."""

from collections.abc import Sequence

from viewcone.coordinator.actions.erasure import Selection, erase_photos
from viewcone.coordinator.actions.inbox import SOURCE
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.feedback import inbox, senders
from viewcone.shared.feedback.answer_ids import Asked
from viewcone.shared.feedback.verdicts import close_feedback
from viewcone.shared.jobs import ledger
from viewcone.shared.store import keys
from viewcone.shared.store.store import Store


def withdraw_answer(store: Store, sender: str, asked: Asked | None) -> list[str]:
    """Delete an answer's job, feedback and waiting photos, and return the ids of all its photos.

    `asked` is None if the id's signature no longer holds, as after a restore.
    """
    store = store.whole  # a curator may have filed its photo anywhere
    if asked:
        close_feedback(store, asked)
        ledger.forget_job(store, asked.job)
    unlinked = _sent_before_format_3(store, asked) if asked else []
    inbox.remove_photos(store, unlinked)
    links = senders.links_of(store, sender)
    if asked:
        links += senders.links_of(store, senders.unrecorded_sender(asked.photo), since=asked.at)
    inbox.remove_photos(store, linked := [link.photo for link in links])
    return sorted({*unlinked, *linked})


def erase_accepted(store: Store, photos: Sequence[str]) -> None:
    """Erase those of a withdrawn answer's photos that a curator has accepted or is accepting."""
    catalogue = read_catalogue(store := store.whole)
    known = [it for it in photos if inbox.is_on_record(catalogue, it)]
    arriving = (store.backend.get(keys.original(it)) for it in photos if it not in known)
    files = [stored.data for stored in arriving if stored]
    if known or files:
        erase_photos(store, Selection(known, files=files))


def forget_withdrawn(store: Store, photos: Sequence[str]) -> None:
    """Forget who sent these photos. This comes last, so that an erasure can be repeated."""
    senders.forget_senders(store, photos)
    inbox.remove_photos(store, photos)  # a copy that was being written meanwhile


def _sent_before_format_3(store: Store, asked: Asked) -> list[str]:
    """The photos that an earlier release kept for this answer, with no record of their sender.

    Each is the very file that was asked about. One that was kept before the answer was given
    belongs to another answer.
    """
    if not asked.photo:
        return []
    found = inbox.unstripped_photos(store, since=asked.at)
    found = [photo for photo in found if photo.startswith(asked.photo)]
    catalogue = read_catalogue(store)
    for table in (catalogue.photos, catalogue.checks):
        for photo in filter(None, map(table.get, table.starting_with(asked.photo))):
            if photo.source == SOURCE + photo.id and photo.added_by > asked.job:
                found.append(photo.id)
    tombstones = catalogue.tombstones.starting(asked.photo)
    return found + [photo for photo, tombstone in tombstones if tombstone.source == SOURCE + photo]
