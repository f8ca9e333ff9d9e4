"""What visitors left behind goes when its time is up."""

import time
from contextlib import suppress
from datetime import timedelta

from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import UnavailableError
from viewcone.shared.feedback import inbox, senders
from viewcone.shared.feedback.answer_ids import DAY_S, LIFETIME_DAYS
from viewcone.shared.feedback.counts import KEPT_WEEKS, week_in, week_of
from viewcone.shared.store import keys
from viewcone.shared.store.store import Store


def expire_feedback(store: Store) -> None:
    inbox.expire_inbox(store)
    _expire_links(store)
    now = time.time()
    for mark in store.entries(keys.FEEDBACK):
        if mark.modified < now - (LIFETIME_DAYS + 1) * DAY_S:  # a day more, as clocks differ
            store.backend.delete(mark.key)
    for key in store.keys_under(keys.COUNTS):
        if week_in(key) <= week_of(now) - timedelta(weeks=KEPT_WEEKS):
            store.backend.delete(key)
    with suppress(UnavailableError):  # it has to write, and the disk may be full
        inbox.strip_inbox(store)
        inbox.delete_reviewed(store)


def _expire_links(store: Store) -> None:
    if links := senders.settled_links(store):
        # In the order in which a photo passes through them, so that none slips between.
        waiting, catalogue = inbox.waiting_photos(store), read_catalogue(store)
        left = (link for link in links if link.photo not in waiting)
        senders.drop_links(
            store, [it for it in left if not inbox.is_on_record(catalogue, it.photo)]
        )
