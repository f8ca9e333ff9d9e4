import os
import pty
import re
import signal
from pathlib import Path

from tests.api.serving import Client, Served
from tests.product import kill_tree
from viewcone.coordinator.api import app as application

OPEN = {"GET /healthz", "GET /readyz"}
FOR_APPS = {
    "POST /v1/recognize",
    "POST /v1/images:annotate",
    "GET /v1/jobs/{job_id}",
    "GET /v1/photos/{photo_id}/thumbnail",
    "GET /v1/landmarks",
    "GET /v1/landmarks/{landmark}",
    "POST /v1/landmarks:nearby",
    "POST /v1/answers/{answer_id}/feedback",
    "DELETE /v1/answers/{answer_id}",
    "POST /v1/answers",
    "POST /v1/photos:draw",
    "GET /v1/me",
    "GET /openapi.json",
}


def test_every_route_refuses_whom_it_should(served, app):
    routers = [router for subject in application.SUBJECTS for router in subject.ROUTERS]
    routes = {
        f"{min(route.methods)} {route.path_format}" for each in routers for route in each.routes
    }
    paths = app.call("GET", "/openapi.json")["paths"]
    assert routes == {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert routes > OPEN | FOR_APPS
    for route in routes - OPEN:
        method, path = re.sub(r"\{\w+\}", "x", route).split()
        for key in (None, "wrong"):
            Client(served.address, key).refusal(method, path, 401, data="{")
        assert (app.send(method, path).status_code == 403) == (route not in FOR_APPS), route
    for path in ("/healthz", "/readyz", "/", "/page/main.js", "/docs"):
        assert Client(served.address, None).send("GET", path).status_code == 200


def test_another_site_gets_no_way_in(admin):
    asking = {"Origin": "http://other.example", "Access-Control-Request-Method": "POST"}
    for reply in (
        admin.send("OPTIONS", "/v1/models", headers=asking),
        admin.send("GET", "/v1/me", headers=asking),
        admin.send("GET", "/"),
    ):
        assert not any(
            name.startswith(("access-control", "set-cookie"))
            for name in map(str.lower, reply.headers)
        )
        assert "frame-ancestors 'none'" in reply.headers["content-security-policy"]


def test_the_command_makes_and_revokes_a_key_that_the_store_never_holds(served):
    secret = served.viewcone.run("keys", "add", "Guide app").stdout.strip()
    guide = Client(served.address, secret)
    assert guide.call("GET", "/v1/me")["role"] == "app"
    for path in Path(served.viewcone.settings.store).glob("**/keys"):
        assert b"Guide app" in path.read_bytes() and secret.encode() not in path.read_bytes()
    served.viewcone.run("keys", "revoke", "Guide app")
    assert "revoked" in guide.refusal("GET", "/v1/me", 401)


def test_on_a_terminal_the_first_start_shows_its_link(viewcone):
    screen, terminal = pty.openpty()
    process = viewcone.start("serve", "--port", 0, stderr=terminal)
    os.close(terminal)
    try:
        with os.fdopen(screen) as lines:
            line = next(line for line in lines if "#key=" in line)
            address, secret = re.search(r"(http://\S+)/#key=([\w-]+)", line).groups()
            assert Client(address, secret).call("GET", "/v1/me")["role"] == "admin"
    finally:
        kill_tree(process)


def test_the_first_start_makes_a_key_and_keeps_it_out_of_a_log(viewcone, tmp_path):
    with Served(viewcone, tmp_path, VIEWCONE_API_KEY="", TMPDIR=str(tmp_path)) as server:
        assert server.address.startswith("http://127.0.0.1:")
        assert "no route" in server.admin.refusal("GET", "/nothing", 404)
        [link] = tmp_path.glob("viewcone-link-*")
        address, secret = link.read_text().strip().split("/#key=")
        assert link.stat().st_mode & 0o077 == 0
        assert Client(address, secret).call("GET", "/v1/me")["role"] == "admin"
        server.admin.refusal("GET", "/v1/me", 401)
        busy = viewcone.run("serve", "--port", address.rpartition(":")[2], status=1)
        assert "already in use" in busy.stderr
        server.process.send_signal(signal.SIGINT)
        server.process.wait(30)
    log = server.log.read_text()
    assert str(link) in log and secret not in log and "Traceback" not in log
