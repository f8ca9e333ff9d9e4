"""Offline packs, through the command and over HTTP."""

import hashlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import onnx
import pytest

from tests.api.fixtures import server_fixture
from tests.api.serving import Client
from tests.product import PATIENCE_S
from tests.web.driving import new_landmark, speck
from viewcone.coordinator.api.routes import offline
from viewcone.shared.features.runtime import open_session
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.pixels import decode_colour

NOWHERE = [np.nan] * 4


served = server_fixture("learnt_once")


@pytest.fixture(scope="module")
def views(town):
    return sorted(town.glob("test/[!_]*/00.jpg"))


def opened(folder):
    index = json.loads((folder / "pack.json").read_bytes())
    session = open_session(onnx.load(folder / "model.onnx").SerializeToString(), False)

    def scores(image, context=NOWHERE):
        [found] = session.run(None, {"image": image, "context": np.array(context, np.float32)})
        return dict(zip((it["name"] for it in index["landmarks"]), found.tolist(), strict=True))

    return index, scores


def pixels(path):
    return decode_colour(path.read_bytes(), 640)


def fetched(app):
    index = app.call("GET", "/v1/pack")
    files = {
        it["name"]: app.send("GET", f"/v1/pack/{it['sha256']}").content for it in index["files"]
    }
    assert [hashlib.sha256(it).hexdigest() for it in files.values()] == [
        it["sha256"] for it in index["files"]
    ]
    return index, files


def test_an_export_names_what_it_knows_at_any_size_and_heeds_the_position(served, views, tmp_path):
    served.viewcone.run("models", "export", tmp_path)
    index, scores = opened(tmp_path)
    for view in views:
        assert scores(pixels(view))[view.parent.name] >= index["threshold"]
    random = np.random.default_rng(0)
    for shape in [(1, 1), (3, 900), (900, 3), (1500, 2000), *random.integers(2, 700, (4, 2))]:
        for image in (
            np.zeros((*shape, 3), np.uint8),
            random.integers(0, 256, (*shape, 3), np.uint8),
        ):
            assert 0 <= min(found := scores(image).values()) <= max(found) < index["threshold"]

    tags, name = read_header(views[0].read_bytes()).tags, views[0].parent.name
    faint = np.ascontiguousarray(pixels(views[0])[::6, ::6])
    there = scores(faint, [*tags.position, 10, tags.heading])[name]
    assert there > scores(faint, [-tags.latitude, tags.longitude, 10, np.nan])[name]


def test_an_export_replaces_only_an_earlier_pack(served, trained, tmp_path):
    (folder := tmp_path / "pack").mkdir()
    (folder / "notes.txt").write_text("mine")
    assert "notes.txt" in served.viewcone.run("models", "export", folder, status=1).stderr
    (folder / "notes.txt").rename(folder / "picture-0123.jpg")
    served.viewcone.run("models", "export", folder)
    listed = {it["name"] for it in opened(folder)[0]["files"]}
    assert {it.name for it in folder.iterdir()} == {"pack.json", *listed}
    assert "train --deep" in trained.run("models", "export", folder, status=1).stderr
    assert (
        "none of these"
        in served.viewcone.run("models", "export", folder, "--only", "a=b", status=1).stderr
    )


def test_a_key_needs_leave_and_gets_only_what_is_public_in_its_scope(served, views, tmp_path):
    admin, name = served.admin, views[0].parent.name
    fields = {"city": "Northby", "keyholder": "Anna", "name:fr": "La Tour"}
    admin.call("PATCH", f"/v1/landmarks/{name}", json={"fields": fields})
    photos = admin.call("GET", f"/v1/photos?landmark={name}")["items"]
    admin.call("PATCH", f"/v1/photos/{photos[1]['id']}", json={"showable": True})
    app = admin.new_app(only="city=Northby", strictness=11)
    for forbidden in (app, admin.new_app(only="city=Northby", role="admin")):
        assert "keys offline" in forbidden.refusal("GET", "/v1/pack", 403)
    served.viewcone.run("keys", "offline", key := app.call("GET", "/v1/me")["id"])

    index, files = fetched(app)
    assert [it["name"] for it in index["landmarks"]] == [name] and not index["unlearnt"]
    assert index["threshold"] == pytest.approx(0.99)
    assert app.call("GET", "/v1/pack?language=fr")["landmarks"][0]["name"] == "La Tour"
    pictures = [it for it in files if it.endswith(".jpg")]
    assert pictures == [index["landmarks"][0]["picture_file"]] == [f"picture-{photos[1]['id']}.jpg"]
    everything = json.dumps(index).encode() + b"".join(files.values())
    private = ["keyholder", "Northby", photos[0]["id"], *(it["photo"] for it in photos)]
    assert not [it for it in [*private, views[1].parent.name] if it.encode() in everything]
    assert read_header(files[pictures[0]]).tags.position is None
    for file_name, content in (files | {"pack.json": json.dumps(index).encode()}).items():
        (tmp_path / file_name).write_bytes(content)
    scores = opened(tmp_path)[1]
    assert scores(pixels(views[1]))[name] < index["threshold"]

    wider = {it["sha256"] for it in admin.call("GET", "/v1/pack")["files"]}
    for digest in wider - {it["sha256"] for it in index["files"]}:
        app.refusal("GET", f"/v1/pack/{digest}", 404)
    admin.call("PATCH", f"/v1/keys/{key}", json={"offline": False})
    app.refusal("GET", f"/v1/pack/{index['files'][0]['sha256']}", 403)


def test_an_update_keeps_the_network_and_an_erasure_reaches_the_next_pack(served, views):
    admin, app = served.admin, served.admin.new_app(offline=True)
    before = app.send("GET", "/v1/pack")
    unchanged = {"If-None-Match": before.headers["ETag"]}
    assert app.send("GET", "/v1/pack", headers=unchanged).status_code == 304
    files = {it["name"].partition("-")[0]: it["sha256"] for it in before.json()["files"]}

    new_landmark(admin, "Unlearnt", 1)
    after = app.call("GET", "/v1/pack", headers=unchanged)
    assert after["files"] == before.json()["files"]
    assert [it["name"] for it in after["unlearnt"]] == ["Unlearnt"]

    [photo] = admin.call("GET", f"/v1/photos?landmark={views[2].parent.name}&limit=1")["items"]
    admin.call("POST", "/v1/photos:erase", json={"photos": [photo["id"]]})
    app.refusal("GET", f"/v1/pack/{files['references']}", 404)
    assert app.send("GET", f"/v1/pack/{files['network']}").status_code == 200


def test_scopes_build_side_by_side_and_each_index_is_made_once(trained_once):
    both_building, store = threading.Barrier(2), trained_once.store()

    def indexes_made(scope):
        server, pack = Mock(store=store.within((scope,))), Mock()

        def build(*arguments):
            both_building.wait(PATIENCE_S)
            return pack

        server.whole_decoders.within().deliver = build
        for languages in [(), ("fr",), ()]:
            offline._current(server).index_json(1, languages)
        return pack.index.call_count

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(indexes_made, ["city=North", "city=South"])) == [2, 2]


def counts(admin):
    report = admin.call("GET", "/v1/field")
    answers = sum(sum(week.values()) for week in report["answers"].values())
    return answers, {it["landmark"]: (it["named"], it["confirmed"]) for it in report["items"]}


def test_a_phones_answer_counts_once_with_its_feedback(served, views):
    admin, app = served.admin, served.admin.new_app()
    name, (answers, _) = views[3].parent.name, counts(admin)
    landmark = app.call("GET", f"/v1/landmarks/{name}")["id"]
    answer = {"model": "0123abcd", "landmark_id": landmark, "score": 0.95, "named": True}
    app.refusal("POST", "/v1/answers", 404, json=answer | {"landmark_id": "a.b"})
    _, given = (app.call("POST", "/v1/answers", json=answer)["id"] for _ in range(2))
    path, photo = f"/v1/answers/{given}/feedback", {"photo": ("photo.jpg", speck())}
    assert app.call("POST", path, data={"right": True})["counted"]
    receipt = app.call("POST", path, data={"right": True}, files=photo)
    assert receipt == {"counted": False, "photo_kept": True}
    assert (counts(admin)[0], counts(admin)[1][name]) == (answers + 1, (1, 1))
    Client(admin.address, admin.key).refusal("POST", path, 404, data={"right": True})
    app.call("DELETE", f"/v1/answers/{given}")
    assert not admin.call("GET", "/v1/inbox")["items"]


def test_a_live_session_counts_as_its_last_name(served, town, views):
    admin, app, stranger = served.admin, served.admin.new_app(), town / "test/_unknown/00.jpg"
    answers, _ = counts(admin)
    for frame in (stranger, views[0], views[1], views[1], stranger):
        app.recognize(frame, session="one")
    after, by_landmark = counts(admin)
    assert after == answers + 1
    assert [by_landmark.get(it.parent.name, (0, 0))[0] for it in views[:2]] == [0, 1]
