"""What a listing alone tells of a job that is done: its kind, and which photos it may mention.

A summary is the name of an empty object. Its photos are a Bloom filter, which may claim a photo
too many but never misses one. A job that has no summary is simply read.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from viewcone.shared.jobs.records import Job
from viewcone.shared.store import keys
from viewcone.shared.store.store import Store, record_bytes

_QUOTED_ID = re.compile(rb'(?<=["/])[0-9a-f]{32}(?=["/])')
_BITS, _PROBES = 512, 4


class Summary(NamedTuple):
    kind: str
    bits: int

    def may_mention(self, photos: Iterable[str]) -> bool:
        return any(not _bits_of(photo) & ~self.bits for photo in photos)


def ids_in(data: bytes) -> set[str]:
    """Whatever in a record looks like a photo's id."""
    return {found.decode() for found in _QUOTED_ID.findall(data)}


def save_summary(store: Store, job: Job) -> None:
    if job.paths is None:  # a job of format 1 has paths that no id leads to
        return
    bits = 0
    for photo in ids_in(record_bytes(job)):
        bits |= _bits_of(photo)
    store.backend.put(f"{keys.DONE_JOBS}{job.id}/{job.kind}.{bits:x}", b"")
    if not store.has(keys.JOBS + job.id):  # it was forgotten meanwhile
        delete_summary(store, job.id)


def delete_summary(store: Store, job_id: str) -> None:
    store.backend.delete_under(f"{keys.DONE_JOBS}{job_id}/")


def read_summaries(store: Store) -> dict[str, Summary]:
    names = (re.split("[/.]", key)[-3:] for key in store.keys_under(keys.DONE_JOBS))
    return {job_id: Summary(kind, int(bits, 16)) for job_id, kind, bits in names}


def _bits_of(photo: str) -> int:
    return sum({1 << int(photo[4 * at : 4 * at + 4], 16) % _BITS for at in range(_PROBES)})
