"""A real app's needs, behind a real Caddy that compresses and serves it under a sub-path."""

import json
import os
import shutil
import subprocess
from io import BytesIO
from urllib.parse import urljoin

import pytest
import requests
from PIL import Image

import viewcone
from tests.api.serving import Client, serving_a_copy
from tests.product import REPOSITORY, until
from tests.servers import HOST, free_port, require
from tests.web.driving import speck
from viewcone.coordinator.inputs.cells import tags_in

CADDYFILE = """{{
    admin off
    auto_https off
}}
http://{host}:{port} {{
    bind {host}
    encode zstd gzip {{
        minimum_length 1
    }}
    handle_path /trail/* {{
        reverse_proxy {server}
    }}
}}
"""


@pytest.fixture(scope="module")
def served(trained_once, tmp_path_factory):
    program, folder, port = require("caddy"), tmp_path_factory.mktemp("proxied"), free_port()
    with serving_a_copy(trained_once, folder, VIEWCONE_ORIGINS="https://trail.example") as server:
        config = folder / "Caddyfile"
        config.write_text(CADDYFILE.format(host=HOST, port=port, server=server.address))
        with subprocess.Popen([program, "run", "--config", config], env={"HOME": folder}) as caddy:
            try:
                server.direct = server.admin
                server.admin = Client(f"http://{HOST}:{port}/trail", server.admin.key)
                until(lambda: is_up(server.admin))
                yield server
            finally:
                caddy.kill()


def is_up(client):
    try:
        return client.send("GET", "/healthz").ok
    except requests.ConnectionError:
        return False


def test_a_generated_typescript_client_runs_the_loop(admin, app, view, tmp_path):
    tools = REPOSITORY / "node_modules"
    if not (tools.exists() or os.environ.get("CI")):
        pytest.skip("the page's tools are not installed: see `make test`")
    admin.call("PATCH", f"/v1/landmarks/{view.parent.name}", json={"fields": {"name:fr": "La Une"}})
    (tmp_path / "node_modules").symlink_to(tools)
    (tmp_path / "package.json").write_text('{"type": "module"}')
    (tmp_path / "openapi.json").write_bytes(app.send("GET", "/openapi.json").content)
    shutil.copy(REPOSITORY / "tests" / "api" / "app_loop.ts", tmp_path)
    start = """import { readFileSync } from "fs"; import { loop } from "./app_loop.js";
        const [url, key, photo] = process.argv.slice(1);
        console.log(JSON.stringify(await loop(url, key, new Blob([readFileSync(photo)]))));"""
    programs = "node_modules/.bin"
    for command in (
        f"{programs}/openapi-typescript openapi.json -o api.d.ts --default-non-nullable=false",
        f"{programs}/tsc --strict --skipLibCheck --module nodenext app_loop.ts",
        ["node", "--input-type=module", "--eval", start, app.address, app.key, view],
    ):
        words = command.split() if isinstance(command, str) else command
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    seen = json.loads(done.stdout)
    assert "La Une" in seen.pop("names") and seen.pop("coding") in ("gzip", "zstd")
    assert seen == {
        **{"again": 304, "nearby": 4, "polledAt": "/trail/v1/jobs/ID"},
        **{"landmark": "La Une", "kept": True, "erased": True},
    }


def test_a_location_and_a_tag_survive_the_proxy(admin):
    reply = admin.send("POST", "/v1/photos", files={"photos": ("Gate/1.jpg", speck())})
    assert (
        urljoin(reply.url, reply.headers["Location"])
        == f"{admin.address}/v1/jobs/{reply.json()['id']}"
    )
    admin.ended(reply.json())
    tag = admin.send("GET", "/v1/landmarks/Gate").headers["ETag"]
    for echo in (tag, tag.removesuffix('"') + '-zstd"' if "-" not in tag else tag):
        admin.call("PATCH", "/v1/landmarks/Gate", json={}, headers={"If-Match": echo})
    admin.call("DELETE", "/v1/landmarks/Gate", headers={"If-Match": tag})


def test_an_app_keeps_the_trail_and_an_erasure_reaches_its_pictures(admin, app):
    def is_unchanged(reply):
        again = {"If-None-Match": reply.headers["ETag"]}
        return (
            app.send("GET", reply.url.removeprefix(app.address), headers=again).status_code == 304
        )

    listed = app.send("GET", "/v1/landmarks")
    first = listed.json()["items"][0]
    assert first["picture"] is None
    admin.call("PATCH", f"/v1/landmarks/{first['id']}", json={"fields": {"keyholder": "Anna"}})
    assert is_unchanged(listed)
    photo = admin.call("GET", f"/v1/photos?landmark={first['id']}&offset=2")["items"][0]["id"]
    admin.call("PATCH", f"/v1/photos/{photo}", json={"showable": True, "author": "Archive"})
    assert not is_unchanged(listed)

    shown = viewcone.Client(app.address, app.key).landmarks()[0]
    assert (shown.picture.id, shown.picture.author, shown.picture.source) == (photo, "Archive", "")
    assert "keyholder" not in shown.fields
    thumbnail = Client(app.address, None).send("GET", f"/v1/photos/{photo}/thumbnail?key={app.key}")
    assert thumbnail.headers["Cross-Origin-Resource-Policy"] == "cross-origin"
    assert thumbnail.headers["Cache-Control"] == "private, no-cache" and is_unchanged(thumbnail)
    admin.call("POST", "/v1/photos:erase", json={"photos": [photo]})
    assert not is_unchanged(thumbnail)


def test_one_address_cannot_use_up_an_apps_rate(served, admin):
    key = admin.new_app(per_minute=7, per_address=2).key

    def statuses(client, *addresses):
        asked = ({"X-Forwarded-For": it} for it in addresses)
        return [
            Client(client.address, key).send("GET", "/v1/me", headers=it).status_code
            for it in asked
        ]

    assert statuses(served.direct, *["203.0.113.1"] * 9) == [200] * 2 + [429] * 7
    assert statuses(served.direct, "2001:db8::1", "2001:db8::2", "2001:db8::3") == [200, 200, 429]
    # Caddy puts the true address in the place of what a client claims.
    assert statuses(admin, "203.0.113.2", "203.0.113.3", "203.0.113.4") == [200, 200, 429]
    assert statuses(served.direct, "203.0.113.5", "203.0.113.6") == [200, 429]


def test_strictness_is_the_requests_or_else_the_keys(admin, view):
    Image.open(view).resize((24, 18)).save(faint := BytesIO(), "JPEG")

    def is_named(key, **options):
        client = viewcone.Client(key.address, key.key)
        return client.recognize(faint.getvalue(), **options).landmark is not None

    usual, lax = admin.new_app(), admin.new_app(strictness=0)
    assert [is_named(usual), is_named(usual, strictness=0)] == [False, True]
    assert [is_named(lax), is_named(lax, strictness=1)] == [True, False]


def test_a_heading_of_minus_one_is_not_known(admin, view):
    Image.open(view).save(bare := BytesIO(), "JPEG")
    landmark = admin.call("GET", f"/v1/landmarks/{view.parent.name}")
    here = {name: landmark[name] for name in ("latitude", "longitude")}
    files, data = {"photo": ("a.jpg", bare.getvalue())}, {**here, "heading": -1, "accuracy": -1}
    assert (
        admin.call("POST", "/v1/recognize", files=files, data=data)["context_report"]["facing"]
        is None
    )
    assert [tags_in({"heading": it}).heading for it in ("-1.0", "-90")] == [None, 270]


def test_every_field_of_an_apps_replies_is_described(admin):
    document = admin.call("GET", "/openapi.json")
    shapes, operations = (
        document["components"]["schemas"],
        [it for path in document["paths"].values() for it in path.values()],
    )
    names = [it["operationId"] for it in operations]
    assert len(set(names)) == len(names) and all(name.isalpha() for name in names)
    assert all(name.isalnum() for name in shapes)
    wanted = [
        "Answer",
        "IllustratedPage",
        "NearbyList",
        "Receipt",
        "Withdrawal",
        "Key",
        "ErrorReply",
    ]
    for name in wanted:
        for field, shape in shapes[name].get("properties", {}).items():
            assert shape.get("description"), f"{name}.{field}"
            wanted += [it for it in shapes if f'/{it}"' in json.dumps(shape) and it not in wanted]
    assert {"Candidate", "Reference", "ContextReport"} < set(wanted)
    assert all(it.get("description") for it in shapes["JobDetail"]["properties"].values())
    assert all(it.get("description") for it in operations)
