"""`/readyz` and `worker --check` say whether work would be done, and say so promptly."""

import os
from pathlib import Path

import psutil
import pytest

from tests.api.serving import Served, new_view
from tests.product import REPOSITORY, Viewcone, Worker, frozen, until
from tests.relay import Relay
from tests.servers import HOST
from viewcone.shared.store import keys
from viewcone.shared.upkeep.export import copy_store
from viewcone.workers.liveness import Liveness

QUICK = {"VIEWCONE_STALL_SECONDS": "2"}


def is_served(cluster):
    return Liveness(cluster.settings, cluster.store().id).is_served("recognize")


def test_a_worker_whose_processes_are_spawned_runs_tasks(redis_server, town, tmp_path):
    cluster = Viewcone.embedded(tmp_path / "store", VIEWCONE_BROKER=redis_server.url)
    paths = os.pathsep.join(map(str, [Path(__file__).with_name("spawning"), REPOSITORY]))
    as_on_macos = Viewcone(cluster.variables | {"PYTHONPATH": paths})
    with Worker(as_on_macos, tmp_path / "worker", "--concurrency", 1) as worker:
        photo = min(town.glob("train/*/*"))
        [report] = cluster.json("ingest", photo, "--landmark", "Hall", timeout=90)
        started = psutil.Process(worker.process.pid).children(recursive=True)
        assert any("billiard.spawn" in " ".join(process.cmdline()) for process in started)
        cluster.run("worker", "--check")
    assert report["added"] == 1
    assert f"job {report['job']}: built" in worker.log.read_text()


def test_a_frozen_node_or_process_fails_the_check_until_it_thaws(redis_server, tmp_path):
    cluster = Viewcone.embedded(tmp_path / "store", VIEWCONE_BROKER=redis_server.url, **QUICK)
    with Worker(cluster, tmp_path / "worker", "--concurrency", 1) as worker:
        worker.wait_until_ready()
        [node] = [each for each in psutil.Process(worker.process.pid).children() if each.children()]
        for process in (node, *node.children()):
            until(lambda: is_served(cluster))
            with frozen(process):
                until(lambda: not is_served(cluster), 60)
                assert "no worker" in cluster.run("worker", "--check", status=1).stderr
        until(lambda: is_served(cluster))


def test_a_worker_stays_healthy_while_it_expires_jobs(redis_server, minio_server, tmp_path):
    cluster = Viewcone.on_servers(redis_server, minio_server, **QUICK)
    store = cluster.store()
    for number in range(150):
        store.backend.put(f"{keys.JOBS}200101-000000-{number:012x}", b"{}")
    with Relay(minio_server.port) as link:
        link.bytes_per_s = 10_000
        slow = {"AWS_ENDPOINT_URL": f"http://{HOST}:{link.port}", "VIEWCONE_JOB_DAYS": "1e-9"}
        with Worker(Viewcone(cluster.variables | slow), tmp_path / "worker", "--concurrency", 1):
            until(lambda: len(store.keys_under(keys.JOBS)) < 130)
            until(lambda: is_served(cluster))
            assert store.keys_under(keys.JOBS)


def test_a_frozen_store_holds_no_caller_and_keeps_no_query(
    redis_server, minio_server, trained_once, town, tmp_path
):
    cluster = Viewcone.on_servers(redis_server, minio_server)
    store = cluster.store()
    copy_store(trained_once.store().backend, store.backend)
    query = {"files": {"photo": new_view(town).read_bytes()}, "data": {"wait": 5}}
    # Less than the store's own timeouts would take.
    briefly = {"timeout": 25}
    with Served(cluster, tmp_path) as server:
        admin, app = server.admin, server.admin.new_app()
        with frozen(minio_server.process):
            assert "store" in admin.refusal("POST", "/v1/recognize", 503, **query, **briefly)
            assert "store" in admin.refusal("GET", "/readyz", 503, **briefly)
            app.refusal("POST", "/v1/recognize", 503, **query, **briefly)
        until(lambda: "no worker" in admin.refusal("GET", "/readyz", 503))
        until(lambda: not store.keys_under("jobs/"))


@pytest.mark.parametrize("lost", [(keys.MANIFESTS,), (keys.PARTS, keys.PER_PHOTO, "originals/")])
def test_a_server_is_not_ready_while_its_model_cannot_be_loaded(lost, trained, tmp_path):
    store = trained.store()
    gone = [key for key in store.keys_under("") if any(part in key for part in lost)]
    kept = {key: store.backend.get(key).data for key in gone}
    for key in gone:
        store.backend.delete(key)
    with Served(trained, tmp_path, **QUICK) as server:
        until(lambda: not server.admin.send("GET", "/readyz").ok, 60)
        assert "model" in server.admin.refusal("GET", "/readyz", 503)
        for key, data in kept.items():
            store.backend.put(key, data)
        until(lambda: server.admin.send("GET", "/readyz").ok)
