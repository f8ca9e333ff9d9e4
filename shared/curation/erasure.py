"""Erasing photos: a tombstone in the catalogue first, then a sweep of the whole store.

The tombstone stops all use of a photo at once, and work in progress looks for it after each
write. The sweep may be cut short: until one has ended, the next takes the photo up again.
"""

import time
from collections.abc import Collection, Mapping

from viewcone.shared.catalogue.editing import edit_catalogue
from viewcone.shared.catalogue.records import CATALOGUE, Catalogue, Trace
from viewcone.shared.curation.job_traces import clear_jobs
from viewcone.shared.store import keys
from viewcone.shared.store.arrays import drop_rows
from viewcone.shared.store.changing import refresh_spare
from viewcone.shared.store.seal import LostObjectError
from viewcone.shared.store.store import Store

# These parts hold a histogram of each sampled photo, but no rows. No model needs them to answer.
BLENDED_PARTS = (f"{keys.PARTS}topics/",)
# A staged file that is still there after this long was left by a crash.
LONGEST_WRITE_S = 5


def mark_erased(draft: Catalogue, traces: Mapping[str, Trace]) -> None:
    for photo, trace in traces.items():
        draft.photos.pop(photo, None)
        draft.checks.pop(photo, None)
        # Kept until the sweep has ended, so that the same request finds the photo again.
        draft.departed[photo] = trace
    draft.removed_photos -= set(traces)
    draft.erased_photos |= set(traces)


def finish_erasures(store: Store) -> frozenset[str]:
    """Sweep away each photo that has a tombstone and may have left something, and return those."""
    catalogue = CATALOGUE.read(store)
    photos = catalogue.erased_photos.intersection(catalogue.departed)
    if not photos:
        return photos
    refresh_spare(store, keys.CATALOGUE)
    _delete_files(store, photos)
    clear_jobs(store, photos)
    _clear_parts(store, photos)
    _delete_leftover_writes(store)

    def conclude(draft: Catalogue) -> None:
        for photo in photos:
            draft.departed.pop(photo, None)
        draft.erasures += 1

    edit_catalogue(store, conclude)
    return photos


def _delete_files(store: Store, photos: Collection[str]) -> None:
    for prefix in (keys.ORIGINALS, keys.DAMAGED, keys.PER_PHOTO):
        for key in store.keys_under(prefix):
            if keys.last_name(key) in photos:
                store.backend.delete(key)


def _clear_parts(store: Store, photos: Collection[str]) -> None:
    for key in store.keys_under(keys.PARTS):
        if key.startswith(BLENDED_PARTS):
            store.backend.delete(key)
            continue
        try:
            # Another erasure may be rewriting this part from a copy that has our photos in it.
            while drop_rows(store, key, CATALOGUE.read(store).erased_photos):
                pass
        except LostObjectError:
            continue  # it was damaged, and is now deleted


def _delete_leftover_writes(store: Store) -> None:
    for entry in list(store.backend.entries(keys.INCOMING)):
        patience_ends = min(entry.modified, time.time()) + LONGEST_WRITE_S
        while store.has(entry.key) and time.time() < patience_ends:
            time.sleep(0.05)
        store.backend.delete(entry.key)
