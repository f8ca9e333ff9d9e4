import os
import time
from datetime import UTC, datetime, timedelta

import pytest

from viewcone.coordinator.actions.jobs import accept, identical_open_job
from viewcone.shared.config import TrainingOptions
from viewcone.shared.errors import ConflictError, NewerFormatError, NotFoundError
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.expiry import expire_jobs
from viewcone.shared.jobs.records import State, new_job_id
from viewcone.shared.models.registry import REGISTRY, ModelEntry, register, roll_back
from viewcone.shared.pipelines.recognize import Answers, RecognizeRequest
from viewcone.shared.settings import Settings
from viewcone.shared.store import checksum, keys

REQUEST = RecognizeRequest(model="model", queries=[])


@pytest.fixture
def job(store):
    job = accept(store, REQUEST, "no photos")
    store.backend.put(keys.job_work(job.id, ledger.QUERY_PHOTOS + "photo"), b"pixels")
    return job


def age_everything(store, days):
    then = time.time() - days * 86400
    for path in store.backend.root.rglob("*"):
        os.utime(path, (then, then))


def test_a_job_ends_once_and_its_query_photos_go(store, job):
    seen = ledger.look_up(store, job.id)
    ledger.end_job(store, seen, Answers(answers=[]))
    ended = ledger.end_job(store, seen, error="a late duplicate")
    assert (ended.state, ended.error, ended.request) == (State.DONE, None, None)
    [summary] = store.keys_under(keys.DONE_JOBS)
    assert store.keys_under("jobs/") == [summary, keys.JOBS + job.id]
    with pytest.raises(ConflictError, match="already ended"):
        ledger.cancel_job(store, job.id)
    with pytest.raises(ConflictError, match="nothing to retry"):
        ledger.reopen_job(store, job.id)


def test_a_cancelled_job_can_be_retried_with_its_photos(store, job):
    ledger.cancel_job(store, job.id)
    assert (ledger.open_job_ids(store), identical_open_job(store, REQUEST)) == ([], None)
    ledger.reopen_job(store, job.id)
    assert identical_open_job(store, REQUEST).id == job.id
    assert store.has(keys.job_work(job.id, ledger.QUERY_PHOTOS + "photo"))


def test_a_damaged_open_job_is_restored(store, job):
    store.backend.put(keys.JOBS + job.id, b"garbage")
    assert ledger.read_job(store, job.id) == job


@pytest.mark.parametrize("job_id", ["nothing", "../records/catalogue", "", "a/b"])
def test_an_unknown_job_is_not_found(store, job_id):
    with pytest.raises(NotFoundError):
        ledger.read_job(store, job_id)


def test_ended_jobs_and_abandoned_uploads_expire_but_queued_jobs_never(store, job):
    settings = Settings(broker="redis://unused")
    queued = accept(store, REQUEST, "no photos")
    ledger.cancel_job(store, job.id)
    store.backend.put(keys.job_work(new_job_id(), "photos/photo"), b"pixels")
    expire_jobs(store, settings)
    assert len(store.keys_under(keys.JOB_WORK)) == 2
    age_everything(store, days=8)
    expire_jobs(store, settings)
    assert store.keys_under("jobs/") == [keys.OPEN_JOBS + queued.id, keys.JOBS + queued.id]


def test_with_no_workers_the_next_command_clears_up_after_a_killed_one(store, job):
    ledger.change_job(store, job.id, lambda job: job.model_copy(update={"state": State.DONE}))
    expire_jobs(store, Settings(broker=None))
    [summary] = store.keys_under(keys.DONE_JOBS)
    assert store.keys_under("jobs/") == [summary, keys.JOBS + job.id]


def test_a_slow_training_does_not_publish_over_a_newer_one(store):
    def entry(name, revision):
        asked = datetime.now(UTC) + timedelta(seconds=revision)
        return ModelEntry(
            id=name,
            training_options=TrainingOptions(),
            landmarks=1,
            photos=1,
            revision=revision,
            trained_at=asked,
        )

    assert register(store, entry("first", 1), publish=True)
    assert register(store, entry("third", 3), publish=True)
    assert not register(store, entry("second", 2), publish=True)
    assert REGISTRY.read(store).published == "third"
    assert roll_back(store).id == "first"
    with pytest.raises(ConflictError):
        roll_back(store)


def test_a_job_of_a_later_release_is_refused_and_left_alone(store, job):
    later = checksum.checksummed(
        store.intact_bytes(keys.JOBS + job.id).replace(b"recognize", b"novel", 1)
    )
    store.backend.put(keys.JOBS + job.id, later)
    with pytest.raises(NewerFormatError, match="kind 'novel'"):
        ledger.read_job(store, job.id)
    assert store.backend.get(keys.JOBS + job.id).data == later
