"""Finding jobs without reading those that are done. Each list has the newest first."""

from collections.abc import Collection

from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.summaries import read_summaries
from viewcone.shared.store.store import Store


def unfinished_job_ids(store: Store) -> list[str]:
    """The jobs that may still have a request: open, failed and cancelled ones."""
    ids = {*ledger.open_job_ids(store), *ledger.job_ids(store)}
    return sorted(ids - read_summaries(store).keys(), reverse=True)


def job_ids_of_kind(store: Store, *kinds: str) -> list[str]:
    """The jobs of these kinds, or all jobs if no kind is given."""
    ids = _of_kinds(store, kinds) if kinds else ledger.job_ids(store)
    return [job.id for job in ledger.read_jobs(store, ids)] if store.scope else ids


def _of_kinds(store: Store, kinds: Collection[str]) -> list[str]:
    ids, summaries = ledger.job_ids(store), read_summaries(store)
    unknown = ledger.read_jobs(store, [job_id for job_id in ids if job_id not in summaries])
    kind_of = {id_: it.kind for id_, it in summaries.items()} | {it.id: it.kind for it in unknown}
    return [job_id for job_id in ids if kind_of.get(job_id) in kinds]


def job_ids_mentioning(store: Store, photos: Collection[str]) -> list[str]:
    """All jobs that may mention these photos, and every job that still has an open copy."""
    open_ids, summaries = ledger.open_job_ids(store), read_summaries(store)
    clean = {job_id for job_id, each in summaries.items() if not each.may_mention(photos)}
    return sorted({*open_ids, *(set(ledger.job_ids(store)) - clean)}, reverse=True)


def pile_photos(store: Store) -> dict[str, list[str]]:
    """The photos that were given to `label` and may yet be ingested, with their paths."""
    jobs = ledger.read_jobs(store, job_ids_of_kind(store, "label"))
    return {id_: it for job in jobs for id_, it in (job.paths or {}).items()}
