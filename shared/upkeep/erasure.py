"""Erasing photos: first their ids join `Catalogue.erased_photos`, then the whole store is swept.

The id stays for good, and stops all use of the photo at once. The photo's tombstone stays until a
sweep has ended, so the next sweep takes up one that was cut short. Other code keeps three rules:

- A step writes through its `StepContext`, which looks for new erasures after each write.
- A request or a result that says anything of a photo takes it out in its `cleared`.
- A process keeps what it loads only through `cached_until_erasure`, and `map_arrays` on disk.
"""

import time
from collections.abc import Collection, Mapping
from dataclasses import replace

from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.erasures import Erased, erased_photos
from viewcone.shared.catalogue.records import Tombstone
from viewcone.shared.catalogue.storage import at_one_revision, read_catalogue, sweep_pages
from viewcone.shared.catalogue.tables import names_under
from viewcone.shared.feedback import inbox, senders
from viewcone.shared.jobs.erasure import clear_jobs
from viewcone.shared.store import keys
from viewcone.shared.store.leases import wait_out_leases
from viewcone.shared.store.mapped import purge_cache
from viewcone.shared.store.mutable_record import refresh_replica
from viewcone.shared.store.parts import drop_photos
from viewcone.shared.store.store import Store

# A staged file that is still there after this long was left by a crash.
LONGEST_WRITE_S = 5


def mark_erased(draft: Catalogue, tombstones: Mapping[str, Tombstone]) -> None:
    for photo, tombstone in tombstones.items():
        draft.photos.pop(photo, None)
        draft.checks.pop(photo, None)
        draft.whole.pile.pop(photo, None)  # whoever filed it from their pile
        draft.reviewed.pop(photo, None)
        for key in list(names_under(draft.tree, indexes.files_holding(photo))):
            del draft.files[key]
        # Kept until the sweep has ended, so that the same request finds the photo again.
        draft.tombstones[photo] = replace(tombstone, taken_by=None, photo=None)
    draft.removed_photos -= set(tombstones)
    draft.erased_photos |= set(tombstones)


def finish_erasures(store: Store) -> frozenset[str]:
    """Sweep away each erased photo that still has a tombstone, and return their ids."""
    tombstones = at_one_revision(store := store.whole, _still_to_sweep)
    photos = frozenset(tombstones)
    if not photos:
        return photos
    sources = filter(None, (tombstone.source for tombstone in tombstones.values()))
    _sweep(store, Erased(photos, frozenset(sources)))

    def conclude(draft: Catalogue) -> None:
        for photo in photos:
            draft.tombstones.pop(photo, None)
        draft.erasures += 1

    edit_catalogue(store, conclude)
    sweep_pages(store)  # those of the revisions that still had the photos' paths
    purge_cache(store, read_catalogue(store).erasures)  # other machines see to their own
    return photos


def _still_to_sweep(catalogue: Catalogue) -> dict[str, Tombstone]:
    return {
        id_: tombstone
        for id_ in catalogue.erased_photos
        if (tombstone := catalogue.tombstones.get(id_))
    }


def _sweep(store: Store, erased: Erased) -> None:
    refresh_replica(store, keys.CATALOGUE)
    sweep_pages(store)
    _delete_files(store, erased.photos)
    clear_jobs(store, erased)
    _clear_parts(store, erased.photos)
    wait_out_leases(store)  # a reclaim that crashed may have left a file beside its lease
    _delete_leftover_writes(store)


def erase_leftovers(store: Store) -> list[str]:
    """Clear, and return, what a process wrote after a sweep and crashed before taking back."""
    photos = erased_photos(store)
    if not photos:
        return []
    parts = [key for key in _parts_with_photos(store) if drop_photos(store, key, photos)]
    senders.forget_senders(store, photos)
    return _delete_files(store, photos) + parts


def _delete_files(store: Store, photos: Collection[str]) -> list[str]:
    kinds = filter(keys.is_safe, store.backend.names(keys.PER_PHOTO))
    folders = [
        keys.ORIGINALS,
        keys.DAMAGED,
        *(keys.per_photo(kind, "") for kind in kinds),
    ]
    found = sorted(store.existing(folder + photo for folder in folders for photo in photos))
    for key in found:
        store.backend.delete(key)
    waiting = sorted(inbox.waiting_photos(store).intersection(photos))
    inbox.remove_photos(store, waiting)
    return [*found, *map(keys.inbox, waiting)]


def _parts_with_photos(store: Store) -> list[str]:
    stages = [
        f"{keys.PARTS}{name}/" for name in store.backend.names(keys.PARTS) if keys.is_safe(name)
    ]
    return [
        key for it in sorted(stages) if it not in keys.AGGREGATES for key in store.keys_under(it)
    ]


def _clear_parts(store: Store, photos: Collection[str]) -> None:
    for key in _parts_with_photos(store):
        if key.startswith(keys.SAMPLES):
            store.backend.delete(key)
        else:
            drop_photos(store, key, photos)


def _delete_leftover_writes(store: Store) -> None:
    for entry in store.entries(keys.INCOMING):
        patience_ends = min(entry.modified, time.time()) + LONGEST_WRITE_S
        while store.has(entry.key) and time.time() < patience_ends:
            time.sleep(0.05)
        store.backend.delete(entry.key)
