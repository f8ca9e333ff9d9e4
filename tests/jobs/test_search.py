"""Jobs that are done are not read by whoever looks for others."""

from tests.curation.curator import ask, id_of, known
from viewcone.coordinator.actions.audit import latest_audit
from viewcone.coordinator.actions.erasure import Selection, erase_photos
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.search import job_ids_of_kind
from viewcone.shared.settings import Settings
from viewcone.shared.store import keys
from viewcone.shared.upkeep.reclaim import reclaim


def test_erasure_reads_only_the_jobs_that_know_the_photo(trained, town, monkeypatch):
    store, queries = trained.store(), known(town / "test")
    for job_id in job_ids_of_kind(store, "recognize"):  # of other tests
        ledger.forget_job(store, job_id)
    for query in queries:
        ask(store, [query])
    asked = job_ids_of_kind(store, "recognize")[::-1]
    read, get = set(), store.backend.get
    monkeypatch.setattr(store.backend, "get", lambda key: read.add(key) or get(key))

    assert latest_audit(store) is None
    reclaim(store, Settings(), keep_models=2)
    erase_photos(store, Selection(files=[queries[1].read_bytes()]))
    assert {key for key in read if key.startswith(keys.JOBS)} == {keys.JOBS + asked[1]}
    assert id_of(queries[1]) not in ledger.read_job(store, asked[1]).paths

    ledger.forget_job(store, asked[0])
    assert len(store.keys_under(keys.DONE_JOBS)) == len(ledger.job_ids(store))
