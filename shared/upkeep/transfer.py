"""Giving one store every object that another's records mention, while that one is in use."""

from collections.abc import Callable
from contextlib import suppress

from pydantic import BaseModel

from viewcone.shared.catalogue.storage import Head, draft_at, pages_of
from viewcone.shared.errors import NotFoundError
from viewcone.shared.models.manifest import load_manifest, manifest_key
from viewcone.shared.models.registry import Registry
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.mutable_record import read_or_restore
from viewcone.shared.store.pages import pages_under
from viewcone.shared.store.store import Store, is_sound, parse_record
from viewcone.shared.store.tree import PageGoneError
from viewcone.shared.threads import in_threads
from viewcone.shared.upkeep.erasure import finish_erasures

Records = dict[str, bytes]  # by key

# These may change and keep their size, so they are compared. Any other key fixes its content, but
# for what an erasure takes out.
REWRITTEN = (keys.MANIFESTS, keys.replica(keys.MANIFESTS), keys.COUNTS)


class CopyReport(BaseModel):
    objects: int = 0
    bytes: int = 0
    deleted: int = 0  # from an earlier export, as the store no longer has them
    damaged: list[str] = []  # damaged or missing in the source, and so left out


class Transfer:
    def __init__(self, source: Store, target: Store, on_object: Callable[[], object]) -> None:
        self.source, self.target, self._on_object = source, target, on_object
        self.report = CopyReport()
        self._in_target = _sizes(target)
        self._in_source: dict[str, int] = {}
        self._unsound: set[str] = set()

    def copy_objects(self) -> Records:
        """Returns the source's records, which the target can now be given."""
        missed_before = None
        while True:
            records = self._settled_records()
            self._copy_new()
            missing = mentioned_by(records, self.target) - self._in_target.keys()
            # What was deleted during the copy is not missed by the records as they are now.
            if not missing or (records, missing) == missed_before:
                self.report.damaged = sorted((self._unsound | missing) - self._in_target.keys())
                return records
            missed_before = records, missing

    def surplus(self) -> set[str]:
        """What the target has and the source no longer does."""
        return self._in_target.keys() - self._in_source.keys()

    def count(self, data: bytes) -> None:
        self.report.objects += 1
        self.report.bytes += len(data)

    def _settled_records(self) -> Records:
        """The source's records with no erasure half done, as the copy could not finish one."""
        while True:
            finish_erasures(self.source)
            records = records_of(self.source)
            with suppress(PageGoneError):
                catalogue = draft_at(self.source, parse_record(records[keys.CATALOGUE], Head))
                if not any(photo in catalogue.tombstones for photo in catalogue.erased_photos):
                    return records

    def _copy_new(self) -> None:
        self._in_source = _sizes(self.source)
        rewritten = [key for key in self._in_source if key.startswith(REWRITTEN)]
        new = {key for key, _ in self._in_source.items() - self._in_target.items()} - set(rewritten)
        # A manifest that a check has given other parts must come after them.
        for wanted in (sorted(new), rewritten):
            for data in in_threads(self._copy, wanted):
                if data:
                    self.count(data)
                self._on_object()

    def _copy(self, key: str) -> bytes | None:
        if not (stored := self.source.backend.get(key)):
            return None
        if not is_sound(key, stored.data):
            self._unsound.add(key)
            return None
        held = self.target.backend.get(key) if key in self._in_target else None
        if held and held.data == stored.data:
            return None
        self.target.backend.put(key, stored.data)
        self._in_target[key] = len(stored.data)
        return stored.data


def records_of(store: Store) -> Records:
    """The catalogue is read last, so it knows every landmark of the registry's models."""
    records = {}
    for key in keys.EVERY_RECORD:
        with suppress(NotFoundError):
            records[key] = read_or_restore(store, key, keys.replica(key)).data
    return records


def mentioned_by(records: Records, store: Store) -> set[str]:
    head = parse_record(records[keys.CATALOGUE], Head)
    try:
        found = {keys.PAGES + name for name in pages_under(head.root, pages_of(store, head))}
        catalogue = draft_at(store, head)
        found |= set(map(keys.original, catalogue.stored_photos()))
    except PageGoneError as gone:
        found = {str(gone)}
    if registry := records.get(keys.REGISTRY):
        for model in parse_record(registry, Registry).models:
            found.add(manifest_key(model))
            with suppress(LostObjectError):
                manifest = load_manifest(store, model)
                found.update(manifest.part_keys(), manifest.spec.snapshot_keys())
    return found


def _sizes(store: Store) -> dict[str, int]:
    """By key, the size of each lasting object other than the records."""
    entries = (entry for prefix in keys.LASTING for entry in store.entries(prefix))
    return {
        entry.key: entry.size
        for entry in entries
        if entry.key.removeprefix(keys.REPLICAS) not in keys.EVERY_RECORD
    }
