"""Ingest, train and recognise through real Redis, real MinIO and real workers."""

import socket

import pytest

from tests.product import Viewcone, Worker
from tests.servers import HOST, free_port
from viewcone.shared.models.manifest import load_manifest
from viewcone.shared.phrases.dictionary import Dictionary
from viewcone.shared.store.arrays import load_arrays


def test_two_workers_build_the_embedded_model_and_give_its_answers(
    redis_server, minio_server, town, trained, town_answers, tmp_path
):
    cluster = Viewcone.on_servers(redis_server, minio_server)
    with (
        Worker(cluster, tmp_path / "first", "--concurrency", 1) as first,
        Worker(cluster, tmp_path / "second", "--concurrency", 1) as second,
    ):
        first.wait_until_ready()
        second.wait_until_ready()
        cluster.run("ingest", town / "train")
        [report] = cluster.json("train", "--no-deep")
        assert cluster.json("recognize", town / "test") == town_answers

        # The workers hold the first model by now, and have to notice the second.
        for installation in (cluster, trained):
            installation.run("train", "--method", "paper", "--seed", 1)
        answers = cluster.json("recognize", town / "test")
        assert answers == trained.json("recognize", town / "test")
        assert answers[0]["model"] != report["model"]

    for worker in (first, second):
        assert "built parts/phrases/" in worker.log.read_text()
        assert [path.name for path in worker.folder.iterdir()] == ["worker.log"]
    in_minio, on_disk = cluster.store(), trained.store()
    manifest = load_manifest(in_minio, report["model"])
    assert len(load_arrays(in_minio, manifest.parts["dictionary"][0], Dictionary).phrases) > 0
    for key in manifest.part_keys():
        assert in_minio.intact_bytes(key) == on_disk.intact_bytes(key), key


@pytest.fixture(params=["refusing", "silent"])
def dead_port(request):
    port = free_port()
    with socket.socket() as listener:
        if request.param == "silent":
            listener.bind((HOST, port))
            listener.listen()
        yield port


def test_an_unreachable_redis_is_named_in_one_line(dead_port, tmp_path):
    broker = f"redis://:hunter2@{HOST}:{dead_port}/0"
    viewcone = Viewcone.embedded(tmp_path, VIEWCONE_BROKER=broker)
    viewcone.store()
    for command in ("train", "worker"):
        complaint = viewcone.run(command, status=1).stderr
        assert complaint == f"error: cannot use Redis at {HOST}:{dead_port}: no answer\n"


def test_an_unreachable_minio_is_named_in_one_line(dead_port):
    keys = {"AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b"}
    endpoint = f"http://{HOST}:{dead_port}"
    viewcone = Viewcone.embedded("s3://viewcone", AWS_ENDPOINT_URL=endpoint, **keys)
    complaint = viewcone.run("landmarks", status=1).stderr
    assert complaint == f"error: cannot use MinIO (S3) at {HOST}:{dead_port}: no answer\n"
