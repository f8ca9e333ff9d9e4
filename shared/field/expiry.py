"""What visitors left behind goes when its time is up."""

import time
from datetime import timedelta

from viewcone.shared.field.answer_ids import DAY_S, LIFETIME_DAYS
from viewcone.shared.field.counts import KEPT_WEEKS, week_in, week_of
from viewcone.shared.field.inbox import expire_inbox
from viewcone.shared.store import keys
from viewcone.shared.store.store import Store


def expire_field(store: Store) -> None:
    expire_inbox(store)
    now = time.time()
    for mark in store.entries(keys.FEEDBACK):
        if mark.modified < now - (LIFETIME_DAYS + 1) * DAY_S:  # a day more, as clocks differ
            store.backend.delete(mark.key)
    for key in store.keys_under(keys.COUNTS):
        if week_in(key) <= week_of(now) - timedelta(weeks=KEPT_WEEKS):
            store.backend.delete(key)
