"""Each service's own command and health check, run as `make cluster` runs them.

The tests share one cluster, and the last of them stops it.
"""

import signal
import socket
from contextlib import contextmanager
from dataclasses import dataclass, replace
from urllib.parse import quote

import psutil
import pytest
import redis
import urllib3
from playwright.sync_api import expect, sync_playwright

from deploy.cluster import is_healthy
from deploy.services import LOOPBACK
from tests.deploy.home import PORTS, Home
from tests.product import PATIENCE_S, kill_tree, until
from tests.servers import require
from viewcone.shared.plans.requests import QUEUES
from viewcone.workers.app import ADVANCE, BUILD

QUERY_POSITION = ("--lat", "12.345678", "--lon", "98.765432")


@dataclass
class Running:
    home: Home
    process: object
    output: str

    def processes(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def url(self, port_name, path):
        return f"http://{LOOPBACK}:{self.home[port_name]}{path}"

    def flower(self, path, method="GET", password=None):
        login = f"viewcone:{password or self.home['FLOWER_PASSWORD']}"
        headers = urllib3.make_headers(basic_auth=login)
        return request(method, self.url("FLOWER_PORT", path), headers=headers)


def request(method, url, **options):
    return urllib3.request(method, url, timeout=PATIENCE_S, **options)


def require_programs():
    for program in ("redis-server", "redis-cli", "minio", "curl"):
        require(program)


@contextmanager
def running(home):
    require_programs()
    with home.start_cluster() as process:
        try:
            output = ""
            while "Ctrl-C stops everything" not in output:
                line = process.stdout.readline()
                assert line, output
                output += line
            yield Running(home, process, output)
        finally:
            if process.poll() is None:
                kill_tree(process)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running(Home(tmp_path_factory.mktemp("cluster"))) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def answers(cluster, town):
    viewcone = cluster.home.viewcone()
    viewcone.run("ingest", town / "train")
    viewcone.run("train", "--no-deep")
    viewcone.run("recognize", next((town / "test").rglob("*.jpg")), *QUERY_POSITION)
    return viewcone.json("recognize", town / "test")


def test_it_says_where_things_are(cluster):
    for name in PORTS:
        assert f"{LOOPBACK}:{cluster.home[name]}" in cluster.output
    assert not cluster.home.leaks_in(cluster.output)


def test_the_command_line_on_the_host_gets_the_embedded_answers(answers, town_answers):
    assert answers == town_answers


def test_it_listens_on_its_four_loopback_ports_only(cluster):
    listening = {
        tuple(connection.laddr)
        for process in cluster.processes()
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert {host for host, _ in listening} <= {LOOPBACK, "::1"}
    assert {port for _, port in listening} == {int(cluster.home[name]) for name in PORTS}


def test_redis_wants_its_password_and_writes_through_to_disk(cluster):
    address = (LOOPBACK, int(cluster.home["REDIS_PORT"]))
    with redis.Redis(*address, retry=None) as client, pytest.raises(redis.AuthenticationError):
        client.dbsize()
    with redis.Redis(*address, password=cluster.home["REDIS_PASSWORD"]) as client:
        persistence = client.config_get("appendonly", "appendfsync")
    assert persistence == {"appendonly": "yes", "appendfsync": "always"}
    assert not is_healthy(replace(cluster.home.services["redis"], environment={}))


def test_a_workers_health_check_fails_where_no_worker_serves(cluster):
    train = cluster.home.services["train"]
    elsewhere = train.environment | {"VIEWCONE_STORE": "s3://unserved"}
    assert is_healthy(train)
    assert not is_healthy(replace(train, environment=elsewhere))


def test_minio_wants_its_key(cluster, answers):
    assert request("GET", cluster.url("MINIO_PORT", "/viewcone/records/catalogue")).status == 403


def test_the_server_is_ready_and_takes_the_generated_key(cluster):
    assert request("GET", cluster.url("SERVE_PORT", "/readyz")).status == 200
    url = cluster.url("SERVE_PORT", "/metrics")
    assert request("GET", url).status == 401
    key = {"Authorization": f"Bearer {cluster.home['VIEWCONE_API_KEY']}"}
    assert request("GET", url, headers=key).status == 200


def test_flower_shows_the_workers_and_their_tasks_in_a_browser(cluster, answers, tmp_path):
    login = {"username": "viewcone", "password": cluster.home["FLOWER_PASSWORD"]}
    patiently = {"timeout": PATIENCE_S * 1000}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require("chromium"))
        page = browser.new_page(http_credentials=login, viewport={"width": 1400, "height": 800})
        page.goto(cluster.url("FLOWER_PORT", "/"), **patiently)
        for queue in QUEUES:
            row = page.get_by_role("row").filter(has_text=f"{queue}-")
            expect(row).to_contain_text("Online", **patiently)
        page.screenshot(path=tmp_path / "workers.png")

        page.goto(cluster.url("FLOWER_PORT", "/tasks"), **patiently)
        for task in (ADVANCE, BUILD):
            rows = page.get_by_role("row").filter(has_text=task).filter(has_text="SUCCESS")
            expect(rows.first).to_be_visible(**patiently)
        page.screenshot(path=tmp_path / "tasks.png")


def test_flower_refuses_without_its_password(cluster):
    for path in ("/", "/tasks", "/broker", "/api/workers", "/api/tasks"):
        assert request("GET", cluster.url("FLOWER_PORT", path)).status == 401
        assert cluster.flower(path, password="wrong").status == 401
        assert cluster.flower(path).status == 200


def test_flower_neither_runs_tasks_nor_stops_workers(cluster):
    worker = next(iter(until(lambda: cluster.flower("/api/workers?refresh=1").json())))
    tasks = [f"/api/task/{verb}/{ADVANCE}" for verb in ("async-apply", "send-task")]
    for path in (*tasks, f"/api/worker/shutdown/{quote(worker)}"):
        refusal = cluster.flower(path, "POST")
        assert refusal.status == 403
        assert b"read only" in refusal.data.lower()


def test_logs_carry_job_ids_and_nothing_shows_a_position_or_a_secret(cluster, answers, town):
    viewcone = cluster.home.viewcone()
    logs = {log.stem: log.read_text() for log in (cluster.home.folder / ".cluster").glob("*.log")}
    assert logs.keys() == cluster.home.services.keys()
    jobs = viewcone.json("jobs")
    assert {job["kind"] for job in jobs} == set(QUEUES)
    for job in jobs:
        assert f"job {job['id']}: done" in logs[job["kind"]]

    pages = ("/", "/broker", "/metrics", "/api/tasks", "/api/workers?refresh=1")
    shown = {
        **logs,
        **{path: cluster.flower(path).data.decode() for path in pages},
        "command lines": str([process.cmdline() for process in cluster.processes()]),
    }
    photos = viewcone.json("inspect", town / "train", town / "test")
    degrees = [photo[axis] for photo in photos for axis in ("latitude", "longitude")]
    degrees += map(float, QUERY_POSITION[1::2])
    # Five decimals, cut and not rounded, are found in any fuller spelling.
    positions = {f"{value:.9f}"[:-4] for value in degrees if value is not None}
    assert len(positions) > 2
    for place, text in shown.items():
        assert not cluster.home.leaks_in(text), place
    for place in shown.keys() - {"/metrics", "/api/workers?refresh=1"}:  # these are full of timings
        assert not [position for position in positions if position in shown[place]], place


def test_ctrl_c_stops_everything_and_keeps_the_data(cluster, answers):
    processes = cluster.processes()
    cluster.process.send_signal(signal.SIGINT)
    assert cluster.process.wait(PATIENCE_S) == 0
    until(lambda: not any(map(is_alive, processes)))
    # A worker's check now fails for want of servers, which says nothing about it.
    for service in cluster.home.services.values():
        assert not (service.port and is_healthy(service)), service.name

    data = cluster.home.folder / ".cluster"
    assert (data / "minio/objects/viewcone/records/catalogue").exists()
    assert list((data / "redis").rglob("*.aof"))


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_taken_port_is_named_before_anything_starts(home):
    port = int(home["FLOWER_PORT"])
    with socket.create_server((LOOPBACK, port)):
        process = home.start_cluster()
        complaint = process.communicate()[0]
    assert process.returncode == 1
    assert complaint == (
        f"error: flower cannot have port {port}: Address already in use. "
        "Stop what uses it, or change FLOWER_PORT in .env\n"
    )
    assert not (home.folder / ".cluster").exists()


def test_a_service_that_fails_is_named_with_its_cause_and_the_rest_are_stopped(home):
    require_programs()
    home["MINIO_PASSWORD"] = "short"
    process = home.start_cluster()
    complaint = process.communicate(timeout=PATIENCE_S)[0]
    assert process.returncode == 1
    assert "error: minio stopped with status 1" in complaint
    assert "at least 8 characters" in complaint
    assert not is_healthy(home.services["redis"])
