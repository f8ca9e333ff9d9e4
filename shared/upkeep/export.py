"""Copying a store's content to another, between folders and buckets alike."""

from collections.abc import Callable
from contextlib import suppress

from pydantic import BaseModel

from viewcone.shared.catalogue.storage import Head, draft_at, pages_of, sweep_pages
from viewcone.shared.errors import ConflictError, NotFoundError
from viewcone.shared.models.manifest import load_manifest, manifest_key
from viewcone.shared.models.registry import Registry
from viewcone.shared.store import keys
from viewcone.shared.store.backend import Backend
from viewcone.shared.store.mutable_record import read_or_restore
from viewcone.shared.store.pages import pages_under
from viewcone.shared.store.seal import LostObjectError
from viewcone.shared.store.store import Store, is_sound, parse_record
from viewcone.shared.store.tree import PageGoneError
from viewcone.shared.threads import in_threads
from viewcone.shared.upkeep.erasure import finish_erasures


class CopyReport(BaseModel):
    objects: int = 0
    bytes: int = 0
    damaged: list[str] = []  # damaged or missing in the source, and so left out


def copy_store(
    source: Backend, target: Backend, on_object: Callable[[], object] = lambda: None
) -> CopyReport:
    """Copy everything but jobs. The source may be in use, and a cut-off copy can be repeated."""
    origin = Store(source, create=False)
    if not origin.has(keys.CATALOGUE):
        raise NotFoundError(f"{source.location} has no catalogue yet, so there is nothing to copy")
    occupied = ConflictError("the target already has a catalogue: give an empty folder or prefix")
    destination = Store(target)
    if destination.has(keys.CATALOGUE):
        raise occupied
    finish_erasures(origin)
    sizes: dict[str, int] = {}
    damaged: set[str] = set()

    def copy(key: str) -> None:
        stored = source.get(key)
        if stored and is_sound(key, stored.data):
            target.put(key, stored.data)
            sizes[key] = len(stored.data)
        elif stored:
            damaged.add(key)

    # Read first and written last, so that all that they mention has been copied.
    records = _records(origin)
    while True:
        wanted = {key for prefix in keys.LASTING for key in origin.keys_under(prefix)}
        wanted -= {*sizes, *keys.EVERY_RECORD, *map(keys.spare, keys.EVERY_RECORD)}
        for _ in in_threads(copy, sorted(wanted)):
            on_object()
        missing = _mentioned(records, destination) - sizes.keys()
        # What was deleted during the copy is not missed by the records as they are now.
        if not missing or (latest := _records(origin)) == records:
            break
        records = latest
    for key, data in records.items():
        if not target.put_if(key, data, None if key == keys.CATALOGUE else target.version(key)):
            raise occupied
        target.put(keys.spare(key), data)
        sizes[key] = len(data)
    if not missing:
        for entry in sweep_pages(destination):  # of revisions that passed during the copy
            sizes.pop(entry.key, None)
    left_out = sorted((damaged | missing) - sizes.keys())
    return CopyReport(objects=len(sizes), bytes=sum(sizes.values()), damaged=left_out)


def _records(store: Store) -> dict[str, bytes]:
    """The catalogue comes last, so it knows every landmark of the registry's models."""
    records = {}
    for key in keys.EVERY_RECORD:
        with suppress(NotFoundError):
            records[key] = read_or_restore(store, key, keys.spare(key)).data
    return records


def _mentioned(records: dict[str, bytes], copy: Store) -> set[str]:
    head = parse_record(records[keys.CATALOGUE], Head)
    try:
        found = {keys.PAGES + name for name in pages_under(head.root, pages_of(copy, head))}
        catalogue = draft_at(copy, head)
        found |= set(map(keys.original, [*catalogue.labels(), *catalogue.checks]))
    except PageGoneError as gone:
        found = {str(gone)}
    if registry := records.get(keys.REGISTRY):
        for model in parse_record(registry, Registry).models:
            found.add(manifest_key(model))
            with suppress(LostObjectError):
                manifest = load_manifest(copy, model)
                found.update(manifest.part_keys(), manifest.design.snapshot_keys())
    return found
