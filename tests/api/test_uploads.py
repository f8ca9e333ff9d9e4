"""The server's own process parses nothing that is uploaded."""

import re
from contextlib import closing

import psutil
import pytest
import requests

from tests.api.serving import Served
from tests.api.takeout import write_takeout
from tests.inputs.bombs import FATAL
from tests.product import frozen
from viewcone.coordinator.inputs import readers
from viewcone.shared.errors import BadInputError


@pytest.mark.parametrize("name", FATAL)
def test_a_list_that_would_fill_the_memory_is_refused_and_the_next_is_read(admin, name):
    make, cause = FATAL[name]
    route = "/v1/landmarks:import?dry_run=true"
    assert cause in admin.refusal("POST", route, 400, files={"table": (name, make())})
    admin.call("POST", route, files={"table": ("list.csv", b"name\nHall")})


@pytest.mark.parametrize("route", ["/v1/photos", "/v1/checks"])
def test_so_is_a_table_of_photos(admin, view, route):
    make, cause = FATAL["false extent.xlsx"]
    files = {"photos": ("1.jpg", view.read_bytes()), "table": ("list.xlsx", make())}
    assert cause in admin.refusal("POST", route, 400, files=files)


def test_no_upload_is_read_while_the_processes_that_read_them_stand_still(viewcone, view, tmp_path):
    files = [("photos", ("Hall/1.jpg", view.read_bytes())), ("photos", ("Hall/1.xmp", b"<x/>"))]
    with Served(viewcone, tmp_path) as server:
        server.admin.call("POST", "/v1/photos:preview", files=files)
        for route in ("/v1/photos", "/v1/photos:label"):
            with frozen(*psutil.Process(server.process.pid).children()):
                with pytest.raises(requests.Timeout):
                    server.admin.send("POST", route, files=files, timeout=1)
                server.admin.call("GET", "/v1/me")


def test_a_parser_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr(readers, "most_seconds", lambda size_bytes: 1)
    with closing(readers.Readers()) as reader, pytest.raises(BadInputError, match="or 1 s"):
        reader.parse(re.match, b"(a*)*b", b"a" * 99)


def test_a_takeout_and_its_videos_are_read_as_the_command_reads_them(admin, viewcone, tmp_path):
    takeout = write_takeout(tmp_path, "Boathouse")
    paths = sorted(takeout.rglob("*.*"))
    files = [("photos", (str(it.relative_to(tmp_path)), it.read_bytes())) for it in paths]
    uploaded = admin.call("POST", "/v1/photos:preview", files=files)
    assert [it["landmark"] for it in uploaded["changes"]] == ["Boathouse"]
    assert (uploaded["added"], uploaded["passed_over"]) == (3, 2)
    [on_disk] = viewcone.json("ingest", takeout, "--dry-run")
    for field in ("changes", "added", "passed_over", "notes"):
        assert uploaded[field] == on_disk[field]
