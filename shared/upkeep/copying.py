"""Copying a store's content to another, between folders and buckets alike."""

from collections.abc import Callable

from pydantic import BaseModel

from viewcone.shared.curation.erasure import finish_erasures
from viewcone.shared.errors import ConflictError, NotFoundError
from viewcone.shared.store import keys
from viewcone.shared.store.backend import Backend
from viewcone.shared.store.changing import read_or_restore
from viewcone.shared.store.store import Store, is_sound
from viewcone.shared.threads import in_threads


class CopyReport(BaseModel):
    objects: int = 0
    bytes: int = 0
    damaged: list[str] = []  # in the source, and left out


def copy_store(
    source: Backend, target: Backend, on_object: Callable[[], object] = lambda: None
) -> CopyReport:
    """Copy everything but jobs. The source may be in use, and a cut-off copy can be repeated."""
    if source.version(keys.CATALOGUE) is None:
        raise NotFoundError("there is no catalogue to copy: the source is empty, or not a store")
    origin, destination = Store(source), Store(target)
    if destination.has(keys.CATALOGUE):
        raise ConflictError("the target already has a catalogue: give an empty folder or prefix")
    finish_erasures(origin)
    # Read first and written last, so that all that they mention has been copied.
    names = sorted(origin.keys_under(keys.RECORDS), key=lambda key: key == keys.CATALOGUE)
    records = {key: read_or_restore(origin, key, keys.spare(key)).data for key in names}
    rest = [
        key
        for prefix in keys.LASTING
        for key in origin.keys_under(prefix)
        if not key.removeprefix(keys.SPARES).startswith(keys.RECORDS)
    ]

    def copy(key: str) -> int | None:
        stored = source.get(key)
        if stored and not is_sound(key, stored.data):
            return None
        if stored:
            target.put(key, stored.data)
        return len(stored.data) if stored else 0

    report = CopyReport(objects=len(records), bytes=sum(map(len, records.values())))
    for key, size in zip(rest, in_threads(copy, rest), strict=True):
        if size is None:
            report.damaged.append(key)
        report.objects += bool(size)
        report.bytes += size or 0
        on_object()
    for key, data in records.items():
        target.put(key, data)
        target.put(keys.spare(key), data)
    return report
