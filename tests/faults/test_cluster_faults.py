"""Each kind of fault, on real Redis, MinIO and workers, against an undisturbed run."""

import json
from contextlib import contextmanager

import pytest
import redis

from tests.product import Viewcone, Worker, kill_tree, until
from viewcone.shared.jobs import ledger
from viewcone.shared.models.manifest import load_manifest
from viewcone.shared.store import keys
from viewcone.shared.upkeep.export import copy_store
from viewcone.workers.app import ADVANCE, celery_app, message
from viewcone.workers.broker import queue_name

QUICK = {"VIEWCONE_STALL_SECONDS": "2"}


@pytest.fixture
def cluster(redis_server, minio_server):
    return Viewcone.on_servers(redis_server, minio_server, **QUICK)


@pytest.fixture
def stocked(cluster, trained_once):
    """The cluster with the trained town in its store."""
    copy_store(trained_once.store().backend, cluster.store().backend)
    return cluster


@pytest.fixture
def worker(cluster, tmp_path):
    worker = Worker(cluster, tmp_path / "worker", "--concurrency", 2)
    yield worker
    worker.kill()


@contextmanager
def waiting(viewcone, *arguments):
    command = viewcone.start(*arguments, "--json")
    try:
        yield command
    finally:
        command.kill()


def results_of(command):
    output, complaints = command.communicate(timeout=240)
    assert command.returncode == 0, complaints
    return [json.loads(line) for line in output.splitlines()]


def assert_same_model(cluster, trained_once, model):
    here, undisturbed = cluster.store(), trained_once.store()
    for key in load_manifest(undisturbed, model).part_keys():
        assert here.intact_bytes(key) == undisturbed.intact_bytes(key), key


def test_a_worker_is_killed_at_every_stage(cluster, worker, town, trained_once, town_answers):
    store = cluster.store()

    def kill_once_there_is(prefix):
        until(lambda: store.keys_under(prefix))
        worker.kill()
        worker.start()

    worker.start()
    with waiting(cluster, "ingest", town / "train") as ingest:
        kill_once_there_is(keys.PER_PHOTO)
        assert results_of(ingest)[0]["added"] == 20
    with waiting(cluster, "train", "--no-deep") as train:
        for stage in ("segments", "phrases", "classifiers"):
            kill_once_there_is(f"{keys.PARTS}{stage}/")
        [report] = results_of(train)
    assert_same_model(cluster, trained_once, report["model"])
    with waiting(cluster, "recognize", town / "test", town / "train") as recognize:
        [job] = until(lambda: set(ledger.open_job_ids(store)) - {report["job"]})
        kill_once_there_is(keys.job_work(job, "answers/"))
        assert results_of(recognize)[: len(town_answers)] == town_answers


def test_with_default_settings_a_killed_workers_job_resumes(
    redis_server, minio_server, town, tmp_path
):
    cluster = Viewcone.on_servers(redis_server, minio_server)
    with Worker(cluster, tmp_path / "worker", "--concurrency", 1) as worker:
        [accepted] = cluster.json("ingest", town / "train", "--detach")
        until(lambda: cluster.store().keys_under(keys.PER_PHOTO))
        worker.kill()
        worker.start()
        [report] = cluster.json("jobs", "wait", accepted["job"], timeout=120)
    assert report["added"] == 20
    assert f"job {accepted['job']}: stalled" in worker.log.read_text()


def test_redis_comes_back_empty_while_a_task_runs(
    cluster, worker, redis_server, town, trained_once
):
    """With a task in hand and a slot to spare, which a Celery 5.7.0 worker does not survive."""
    store = cluster.store()
    worker.arguments = ("--queues", "ingest,train", "--concurrency", 3)
    worker.start()
    with waiting(cluster, "ingest", town / "train") as ingest:
        until(lambda: store.keys_under(keys.PER_PHOTO))
        redis_server.restart_empty()
        assert results_of(ingest)[0]["added"] == 20
    with waiting(cluster, "train", "--no-deep") as train:
        until(lambda: store.keys_under(f"{keys.PARTS}codebook/"))
        redis_server.restart_empty()
        [report] = results_of(train)
    assert not worker.has_exited()
    assert_same_model(cluster, trained_once, report["model"])


def test_minio_goes_away_and_the_waiting_command_says_so(
    stocked, worker, minio_server, town, town_answers
):
    with waiting(stocked, "recognize", town / "test") as recognize:
        assert "no worker serves the 'recognize' queue" in recognize.stderr.readline()
        worker.start().wait_until_ready()
        minio_server.kill()
        assert "cannot use MinIO" in recognize.stderr.readline()
        until(lambda: "cannot use MinIO" in worker.log.read_text())
        minio_server.start()
        assert results_of(recognize) == town_answers


def test_the_client_dies_and_its_message_is_delivered_twice(
    stocked, worker, redis_server, town, town_answers
):
    broker = redis.Redis.from_url(redis_server.url)
    queue = queue_name("recognize", stocked.store().id)
    with waiting(stocked, "recognize", town / "test") as client:
        until(lambda: broker.llen(queue))
        kill_tree(client)
    broker.lpush(queue, broker.lindex(queue, 0))
    [job] = stocked.json("jobs")
    worker.start()
    assert stocked.json("jobs", "wait", job["id"]) == town_answers
    assert stocked.json("jobs", "show", job["id"])[0]["result"]["answers"] == town_answers
    store = stocked.store()
    until(
        lambda: (
            store.keys_under("jobs/") == [*store.keys_under(keys.DONE_JOBS), keys.JOBS + job["id"]]
        )
    )


def test_two_ingests_and_two_trainings_at_once(cluster, worker, town, trained_once):
    first = min((town / "train").iterdir())
    ingests = [["ingest", town / "train"], ["ingest", first, "--landmark", first.name]]
    jobs = [cluster.json(*arguments, "--detach")[0]["job"] for arguments in ingests]
    worker.start()
    assert sum(cluster.json("jobs", "wait", job)[0]["added"] for job in jobs) == 20
    assert cluster.json("landmarks") == trained_once.json("landmarks")

    trainings = [
        ["train", "--no-deep", "--no-publish"],
        ["train", "--no-deep"],
        ["train", "--method", "paper", "--seed", 1],
    ]
    jobs = [cluster.json(*arguments, "--detach")[0]["job"] for arguments in trainings]
    models = [cluster.json("jobs", "wait", job)[0]["model"] for job in jobs]
    assert_same_model(cluster, trained_once, models[0])
    assert [model["id"] for model in cluster.json("models") if model["published"]] == models[2:]


def test_every_part_of_the_published_model_is_damaged(stocked, worker, town, town_answers):
    store, model = stocked.store(), town_answers[0]["model"]
    damaged = [*store.keys_under(keys.PARTS), *store.keys_under(keys.PER_PHOTO)[::3]]
    for key in [*damaged, keys.CATALOGUE, keys.REGISTRY, keys.MANIFESTS + model]:
        store.backend.put(key, store.backend.get(key).data[:-1])
    worker.start()
    assert stocked.json("recognize", town / "test") == town_answers


def test_a_photo_that_crashes_its_process_is_set_aside(cluster, poisoned, tmp_path):
    folder, variables = poisoned
    with Worker(Viewcone(cluster.variables | variables), tmp_path / "worker", "--concurrency", 1):
        [report] = cluster.json("ingest", folder.parent, status=1)
    assert report["added"] == 4
    assert report["failures"] == [
        {
            "photo": str(folder / "02.jpg"),
            "error": "it crashed its process 4 times, and was set aside",
        }
    ]


def test_a_task_from_a_newer_release_is_refused(cluster, worker):
    queue = queue_name("train", cluster.store().id)
    task = message(celery_app(cluster.settings), ADVANCE, "some-job", queue)
    task.kwargs |= {"protocol": 99, "novelty": True}
    task.apply_async()
    worker.start()
    until(lambda: "job some-job comes from a newer release" in worker.log.read_text())


def test_a_worker_stops_cleanly_on_sigterm(worker):
    worker.start().wait_until_ready(nodes=2)
    worker.process.terminate()
    assert worker.process.wait(60) == 0
    assert "Traceback" not in worker.log.read_text()
