import http.client
import json
from contextlib import suppress
from functools import partial

import psutil
import pytest
import requests

from tests.api.serving import Served
from tests.product import Viewcone, Worker, frozen, until
from viewcone.coordinator.actions.recognition import QueryOptions, submit_recognition
from viewcone.shared.jobs import ledger
from viewcone.shared.photos.sources import file_source


def test_a_body_is_cut_off_while_it_streams(admin):
    chunks = (b" " * 2**16 for _ in range(32))
    options = {"data": chunks, "headers": {"Content-Type": "application/json"}}
    assert "1 MiB" in admin.refusal("POST", "/v1/keys", 413, **options)


def test_json_of_countless_small_values_is_refused(app):
    batch = {"requests": [{}] * 200_000}
    assert "values" in app.refusal("POST", "/v1/images:annotate", 413, json=batch)


def test_a_declared_excess_is_refused_before_it_is_sent(app):
    connection = http.client.HTTPConnection(app.address.removeprefix("http://"), timeout=30)
    headers = {"X-Goog-Api-Key": app.key, "Content-Length": str(2**31)}
    connection.request("POST", "/v1/recognize", headers=headers)
    assert connection.getresponse().status == 413
    connection.close()


def test_too_many_requests_are_told_when_to_come_back(admin):
    app = admin.new_app(per_minute=2)
    replies = [app.send("GET", "/v1/me") for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert 1 <= int(replies[2].headers["Retry-After"]) <= 30
    admin.new_app().call("GET", "/v1/me")


def test_in_front_of_a_cluster_it_drops_sheds_and_recovers(trained, redis_server, view, tmp_path):
    cluster = Viewcone(trained.variables | {"VIEWCONE_BROKER": redis_server.url})
    store = cluster.store()
    with Served(cluster, tmp_path, VIEWCONE_QUEUE_LIMIT="2") as server:
        admin, files = server.admin, {"photo": view.read_bytes()}
        assert "no worker" in admin.refusal("GET", "/readyz", 503)

        with pytest.raises(requests.Timeout):
            admin.send("POST", "/v1/recognize", files=files, timeout=1)
        until(lambda: 'outcome="dropped"} 1' in admin.send("GET", "/metrics").text)
        until(lambda: not store.keys_under("jobs/open/") + store.keys_under("jobs/work/"))

        waiting = [admin.recognize(view, 202, wait=wait) for wait in (0, 0.05)]
        shed = admin.send("POST", "/v1/recognize", files=files)
        assert shed.status_code == 429 and int(shed.headers["Retry-After"]) >= 1

        with Worker(cluster, tmp_path / "worker", "--queues", "recognize", "--concurrency", "1"):
            assert [admin.ended(job)["state"] for job in waiting] == ["done", "done"]
            until(lambda: admin.send("POST", "/v1/recognize", files=files).ok)
            assert admin.recognize(view)["landmark"] == view.parent.name
            admin.call("GET", "/readyz")
            redis_server.kill()
            assert str(redis_server.port) not in admin.refusal("GET", "/readyz", 503)


def test_it_resumes_open_jobs_and_keeps_queries_if_asked(trained, view, tmp_path):
    left_open = submit_recognition(trained.store(), [file_source(view)], QueryOptions())
    kept = tmp_path / "kept"
    variables = {"VIEWCONE_KEEP_QUERIES": str(kept), "VIEWCONE_PROCESSES": "1"}
    with Served(trained, tmp_path, **variables) as server:
        assert server.admin.ended({"id": left_open.id})["state"] == "done"
        server.admin.recognize(view, latitude=1.5, longitude=2.5)
    photo, note = sorted(kept.iterdir())
    assert photo.read_bytes() == view.read_bytes()
    assert json.loads(note.read_text())["latitude"] == 1.5


def test_a_query_that_is_dropped_while_it_runs_stays_dropped(trained, view):
    store = trained.store()
    job = submit_recognition(store, [file_source(view)], QueryOptions())
    in_a_workers_hands = ledger.look_up(store, job.id)
    ledger.forget_job(store, job.id)
    ledger.end_job(store, in_a_workers_hands, error="too late")
    assert not [key for key in store.keys_under("jobs/") if job.id in key]


def test_queries_whose_callers_hung_up_keep_their_places_while_they_hold_threads(
    trained, view, tmp_path
):
    with Served(trained, tmp_path, VIEWCONE_QUEUE_LIMIT="3") as server:
        admin, files = server.admin, {"photo": view.read_bytes()}
        admin.recognize(view)
        process = psutil.Process(server.process.pid)
        with frozen(*process.children()):
            threads, statuses = process.num_threads(), []
            for _ in range(20):
                with suppress(requests.Timeout):
                    reply = admin.send("POST", "/v1/recognize", files=files, timeout=0.3)
                    statuses.append(reply.status_code)
                until(lambda: not trained.store().keys_under("jobs/open/"))
            assert set(statuses) == {429}
            assert process.num_threads() < threads + 20
        until(lambda: admin.send("POST", "/v1/recognize", files=files).ok)
        for _ in range(4):
            admin.recognize(view)


def test_photos_that_wait_to_be_drawn_are_in_the_queue(trained, view, tmp_path):
    with Served(trained, tmp_path, VIEWCONE_QUEUE_LIMIT="2") as server:
        draw = partial(server.admin.send, "POST", "/v1/photos:draw")
        files, statuses = {"photo": view.read_bytes()}, []
        assert draw(files=files).ok
        with frozen(*psutil.Process(server.process.pid).children()):
            for _ in range(8):
                with suppress(requests.Timeout):
                    statuses.append(draw(files=files, timeout=0.3).status_code)
            assert set(statuses) == {429}
        until(lambda: draw(files=files).ok)
