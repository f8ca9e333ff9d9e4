"""How far an open job has come. Only people read this: no work depends on it."""

from collections import Counter
from collections.abc import Iterable

from viewcone.shared.jobs.records import Progress, StageProgress
from viewcone.shared.store import checksum, keys
from viewcone.shared.store.store import Store, parse_record, record_bytes


def read_progress(store: Store, job_id: str) -> Progress:
    return _read(store, job_id)[0]


def note_missing(store: Store, job_id: str, stages: Iterable[str]) -> None:
    """Set the counts right, given the stage of every step that is still to do."""
    missing = Counter(stages)
    progress = read_progress(store, job_id)
    for stage, count in missing.items():
        known = progress.stages.setdefault(stage, StageProgress(total=count))
        known.total = max(known.total, count)
    for stage, known in progress.stages.items():
        known.done = known.total - missing[stage]
    store.save(_key(job_id), progress)


def note_step(store: Store, job_id: str, stage: str) -> None:
    """Count one step. A count that is lost in a race is set right with the next wave."""
    progress, version = _read(store, job_id)
    if known := progress.stages.get(stage):
        known.done = min(known.done + 1, known.total)
        store.backend.put_if(_key(job_id), record_bytes(progress), version)


def _read(store: Store, job_id: str) -> tuple[Progress, str | None]:
    stored = store.backend.get(_key(job_id))
    if not stored or not checksum.is_intact(_key(job_id), stored.data):
        return Progress(), None
    return parse_record(stored.data, Progress), stored.version


def _key(job_id: str) -> str:
    return keys.job_work(job_id, "progress")
