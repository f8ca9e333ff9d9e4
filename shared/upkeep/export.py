"""Exporting a store, and importing one, between folders and buckets alike. Jobs stay behind.

An export is updated in three moves: new objects, then the records, then deletions. So wherever it
is cut off, it has all that its records mention. Its marker names the one process that may make the
last two, and names none once the export has gone live.
"""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from viewcone.shared.catalogue.storage import HEAD, Head, sweep_pages
from viewcone.shared.errors import ConflictError, NotFoundError
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import new_job_id
from viewcone.shared.store import keys
from viewcone.shared.store.backend import Backend
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.leases import lease, reserving, wait_out_leases
from viewcone.shared.store.mapped import purge_cache
from viewcone.shared.store.mutable_record import refresh_replica
from viewcone.shared.store.store import Marker, Store, parse_record, record_bytes
from viewcone.shared.upkeep.erasure import erase_leftovers
from viewcone.shared.upkeep.transfer import CopyReport, Records, Transfer, mentioned_by, records_of

RENEW_MARK_EVERY = 500


def copy_store(
    source: Backend, target: Backend, on_object: Callable[[], object] = lambda: None
) -> CopyReport:
    """Fill a store that has no catalogue. A cut-off copy can be repeated."""
    origin, destination = _with_catalogue(source), Store(target)

    def require_empty() -> None:
        if destination.has(keys.CATALOGUE):
            raise ConflictError(
                "the target already has a catalogue: give an empty folder or prefix"
            )

    require_empty()
    destination.go_live()
    # The target's server or workers would take what has arrived so far for unused.
    with reserving(destination, new_job_id()) as renew:
        copied = count(1)

        def on_copy() -> None:
            if next(copied) % RENEW_MARK_EVERY == 0:
                renew()
            on_object()

        transfer = Transfer(origin, destination, on_copy)
        records = transfer.copy_objects()
        _drop_stale_samples(transfer)
        _write_records(transfer, records, require_empty)
    _drop_erased(destination)
    return transfer.report


def export_store(
    source: Backend, target: Backend, on_object: Callable[[], object] = lambda: None
) -> CopyReport:
    """Make an export, or bring an earlier one of the same store up to date."""
    origin = _with_catalogue(source)
    export = Store(target, export_of=origin.id)
    confirm = _take_turn(export, origin)
    before = HEAD.read(export)
    if before.revision > HEAD.read(origin).revision:
        raise ConflictError(f"{target.location} is newer than this store: export to a new place")
    transfer = Transfer(origin, export, on_object)
    records = transfer.copy_objects()
    _drop_stale_samples(transfer)
    try:
        confirm()
        for key in transfer.report.damaged if before.revision else ():
            if key.startswith(keys.PAGES):  # a whole catalogue is not given up for a torn one
                raise LostObjectError(key)
        if parse_record(records[keys.CATALOGUE], Head).erasures != before.erasures:
            for job in ledger.job_ids(export):  # queries that tried it out, which name photos
                ledger.forget_job(export, job)
        _write_records(transfer, records, confirm)
        _delete_surplus(transfer, confirm)
    except ConflictError:
        _drop_erased(export)  # it may have been copied here after the other process had looked
        raise
    _drop_erased(export)
    return transfer.report


def _with_catalogue(backend: Backend) -> Store:
    store = Store(backend, create=False)
    if not store.has(keys.CATALOGUE):
        raise NotFoundError(f"{backend.location} has no catalogue yet, so there is nothing to copy")
    return store


def _take_turn(export: Store, origin: Store) -> Callable[[], object]:
    """Shut out earlier exporters. Returns a check that raises once a later one has taken over."""
    place, mine = export.backend.location, keys.token()

    def marker() -> tuple[Marker, str]:
        stored = export.backend.get(keys.MARKER)
        if stored and (found := parse_record(stored.data, Marker)).export_of == origin.id:
            return found, stored.version
        raise ConflictError(
            f"{place} is not an export of this store, or has been served or changed since: "
            "export to a new place"
        )

    def confirm() -> None:
        if marker()[0].exporter != mine:
            raise ConflictError(f"a later export to {place} has taken over from this one")

    claim = record_bytes(Marker(id=export.id, export_of=origin.id, exporter=mine))
    while not export.backend.put_if(keys.MARKER, claim, marker()[1]):
        pass
    wait_out_leases(export)
    return confirm


def _write_records(transfer: Transfer, records: Records, confirm: Callable[[], object]) -> None:
    target = transfer.target
    # In a first copy the catalogue goes last, as it says that the copy is whole. In an update it
    # goes first, as it must know the landmarks of the registry's new models.
    for key in reversed(records) if target.has(keys.CATALOGUE) else records:
        while not (held := target.backend.get(key)) or held.data != records[key]:
            confirm()  # after the read, so that whatever follows makes the write fail
            if target.backend.put_if(key, records[key], held.version if held else None):
                transfer.count(records[key])
                break
        refresh_replica(target, key)


def _delete_surplus(transfer: Transfer, confirm: Callable[[], object]) -> None:
    export = transfer.target
    # What the store has lost and still needs stays, as this may be its last copy.
    needed = mentioned_by(records_of(export), export)
    unused = deque(
        key
        for key in [*sorted(transfer.surplus()), *export.keys_under(keys.INCOMING)]
        if key.removeprefix(keys.REPLICAS) not in needed and not key.startswith(keys.WEIGHTS)
    )
    transfer.report.deleted = len(unused)
    while unused:
        with lease(export) as held:
            confirm()
            while unused and export.backend.delete_leased(unused[0], held):
                unused.popleft()


def _drop_stale_samples(transfer: Transfer) -> None:
    """An erasure deletes these whole, so `erase_leftovers` does not look into them."""
    held = transfer.target.keys_under(keys.SAMPLES)
    for key in sorted(set(held) - transfer.source.existing(held)):
        transfer.target.backend.delete(key)


def _drop_erased(copy: Store) -> None:
    with suppress(LostObjectError):  # a page, which the report names
        erase_leftovers(copy)
        sweep_pages(copy)
        purge_cache(copy, HEAD.read(copy).erasures)
