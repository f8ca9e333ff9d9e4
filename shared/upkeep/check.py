"""Reading a whole store, and mending what can be mended."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from pydantic import BaseModel

from viewcone.shared.catalogue.edits import migrate
from viewcone.shared.catalogue.storage import live_pages, read_catalogue, sweep_pages
from viewcone.shared.errors import ConflictError, NotFoundError
from viewcone.shared.jobs import ledger
from viewcone.shared.models.manifest import load_manifest, save_manifest
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.pipelines.steps.model import mended
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.store import keys
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.mapped import check_cache
from viewcone.shared.store.mutable_record import refresh_replica
from viewcone.shared.store.store import Store, is_sound
from viewcone.shared.upkeep.erasure import erase_leftovers, finish_erasures


class Fault(BaseModel):
    key: str
    mended: bool
    note: str


class CheckReport(BaseModel):
    objects: int
    faults: list[Fault]


def check_store(store: Store, on_object: Callable[[], object] = lambda: None) -> CheckReport:
    every = [key for prefix in keys.CHECKED for key in store.keys_under(prefix)]
    faults: dict[str, Fault] = {}
    for key in every:
        stored = store.backend.get(key)
        if stored and not is_sound(key, stored.data):
            faults[key] = _mend(store, key)
        on_object()
    for key, copy in check_cache(store):
        note = f"this machine's copy, {copy}, was damaged; it is fetched again"
        faults.setdefault(key, Fault(key=key, mended=True, note=note))
    with suppress(LostObjectError):  # the catalogue or the registry, which is a fault by now
        migrate(store)
        faults |= {fault.key: fault for fault in _missing_pages(store)}
        sweep_pages(store)
        faults |= {fault.key: fault for fault in _unfinished_erasures(store)}
        faults |= {fault.key: fault for fault in _missing_originals(store)}
        faults |= {fault.key: fault for fault in _missing_parts(store)}
    return CheckReport(objects=len(every), faults=list(faults.values()))


def _mend(store: Store, key: str) -> Fault:
    try:
        if key.startswith(
            (keys.RECORDS, keys.PAGES, keys.MANIFESTS, keys.SNAPSHOTS, keys.REPLICAS)
        ):
            refresh_replica(store, key.removeprefix(keys.REPLICAS))
            return Fault(key=key, mended=True, note="restored from its second copy")
        if key.startswith((keys.JOBS, keys.OPEN_JOBS)):
            ledger.refresh_open_copy(store, keys.last_name(key))
            return Fault(key=key, mended=True, note="restored from its second copy")
        if key.startswith(keys.ORIGINALS):
            store.original(keys.last_name(key))
    except (LostObjectError, NotFoundError):
        if key.startswith(keys.JOBS):
            ledger.forget_job(store, keys.last_name(key))
            return Fault(key=key, mended=False, note="this job's record is lost")
        if not key.startswith(keys.ORIGINALS):
            return Fault(key=key, mended=False, note="both copies are damaged: restore a backup")
    store.backend.delete(key)
    if key.startswith((keys.INBOX, keys.COUNTS, keys.SENDERS)):
        return Fault(key=key, mended=False, note="deleted; it had no second copy")
    return Fault(key=key, mended=True, note="deleted; it is made again if it is needed")


def _missing_pages(store: Store) -> Iterator[Fault]:
    def lost() -> set[str]:
        names = live_pages(store)[1]
        copies = {key for it in names for key in (keys.PAGES + it, keys.replica(keys.PAGES + it))}
        return copies - store.existing(copies)

    # One that an edit replaced during the first look is not missed at the second.
    if first := lost():
        yield from (_mend(store, key) for key in sorted(first & lost()))


def _unfinished_erasures(store: Store) -> Iterator[Fault]:
    for photo in sorted(finish_erasures(store)):
        yield Fault(key=keys.original(photo), mended=True, note="its erasure is now finished")
    for key in erase_leftovers(store):
        yield Fault(key=key, mended=True, note="it held an erased photo, which is now gone")


def _missing_originals(store: Store) -> Iterator[Fault]:
    catalogue = read_catalogue(store)
    ids = {keys.original(id_): id_ for id_ in (*catalogue.labels(), *catalogue.checks)}
    for key in sorted(ids.keys() - store.existing(ids)):
        if not (photo := catalogue.photos.get(ids[key]) or catalogue.checks.get(ids[key])):
            continue
        remedy = "`viewcone checks add`" if photo.id in catalogue.checks else "ingest"
        note = f"the photo is missing or damaged: {remedy} {photo.source} again"
        yield Fault(key=key, mended=False, note=note)


def _missing_parts(store: Store) -> Iterator[Fault]:
    for model in REGISTRY.read(store).models:
        manifest = load_manifest(store, model)
        lost = sorted(set(manifest.part_keys()) - store.existing(manifest.part_keys()))
        try:
            replaced = mended(StepContext(store, "check"), manifest)
        except ConflictError as error:
            yield from (Fault(key=key, mended=False, note=str(error)) for key in lost)
            continue
        if replaced != manifest:
            save_manifest(store, replaced)
        yield from (
            Fault(key=key, mended=True, note=f"built again for model {model}") for key in lost
        )
