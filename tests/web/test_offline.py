"""A phone that has saved a pack, and the live view. The camera's frames are made up."""

import json
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.api.serving import Served, new_view, serving_a_copy
from tests.api.test_packs import counts, opened, pixels
from tests.manual.pages import blocks, text_of
from tests.product import REPOSITORY, until
from tests.servers import free_port, require
from tests.web.driving import PATIENCE_MS, SIZES, call_module, choose, finish, press, saved, see
from viewcone.shared.photos.header import read_header

SCORES = """async ([bytes, width, context]) => {
    const [{ scoresOf }, { saved }] = await Promise.all(
        ["answers", "saved"].map((it) => import(`./page/offline/${it}.js`)));
    const pixels = new ImageData(Uint8ClampedArray.from(bytes, (it) => it.charCodeAt()), width);
    return scoresOf(saved().pack, pixels, context);
}"""


@pytest.fixture(scope="module")
def view(town):
    return new_view(town)


@pytest.fixture
def server(learnt_once, tmp_path):
    """Not started. Each time that it is, it has the same address."""
    made = serving_a_copy(learnt_once, tmp_path)
    return Served(made.viewcone, tmp_path, "--port", free_port(), **made.viewcone.variables)


@pytest.fixture
def phone(browser, view, tmp_path):
    """Starts the same browser profile anew, with a camera that points at `view`."""
    picture, camera = Image.open(view), tmp_path / "camera.mjpeg"
    crops = ((it, 0, it + picture.width - 8, picture.height) for it in (0, 1, 2, 1))
    camera.write_bytes(b"".join(saved(picture.crop(box), quality=90) for box in crops))
    tags, thrown = read_header(view.read_bytes()).tags, []

    @contextmanager
    def started(address):
        context = browser.browser_type.launch_persistent_context(
            tmp_path / "profile",
            executable_path=require("chromium"),
            args=[
                "--use-fake-device-for-media-stream",
                f"--use-file-for-fake-video-capture={camera}",
            ],
            permissions=["camera", "geolocation"],
            geolocation={"latitude": tags.latitude, "longitude": tags.longitude, "accuracy": 8},
            **SIZES["phone"],
        )
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda it: thrown.append(it.error))
        try:
            context.pages[0].goto(address)
            yield context.pages[0]
        finally:
            context.close()

    yield started
    assert not thrown


def save(page):
    press(page, "Save for offline")
    expect(page.get_by_role("dialog")).to_contain_text("This downloads 2")
    finish(page, "Save")
    see(page, "Saved for offline")


def saved_index(page):
    return call_module(page, "offline/saved", "reread")


def test_a_saved_page_works_with_no_server_and_its_feedback_arrives_once(server, phone, town, view):
    name = view.parent.name
    with server:
        fields = {"description": "Built of brick."}
        server.admin.call("PATCH", f"/v1/landmarks/{name}", json={"fields": fields})
        [photo] = server.admin.call("GET", f"/v1/photos?landmark={name}&limit=1")["items"]
        server.admin.call("PATCH", f"/v1/photos/{photo['id']}", json={"showable": True})
        with phone(f"{server.address}/#key={server.admin.new_app(offline=True).key}") as page:
            save(page)

    with phone(server.address) as page:
        choose(page, "Pick a photo", town / "test/_unknown/00.jpg")
        expect(page.locator(".outcome h1")).to_have_text("Not recognised")
        choose(page, "Pick a photo", view)
        expect(page.locator(".outcome h1")).to_have_text(name)
        for text in ("This phone answered", "Built of brick."):
            see(page, text)
        expect(page.get_by_role("img", name=name)).to_have_js_property("complete", True)
        press(page, "Yes")
        press(page, "Send the photo")
        see(page, "will be sent when there is a network")

        page.get_by_role("switch").check()
        press(page, "What is nearby?")
        expect(page.get_by_role("dialog")).to_contain_text(name)
        finish(page, "Close")

        press(page, "Live view")
        expect(page.locator(".live h1")).to_have_text(name)
        press(page, "More about it")
        see(page, "Your position was used.")

    with server, phone(server.address) as page:
        until(lambda: server.admin.call("GET", "/v1/inbox")["items"])
        page.reload()
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        press(page, "Live view")
        expect(page.locator(".live h1")).to_have_text(name)
        assert not [it for it in asked if "recognize" in it or "feedback" in it]
        answers, by_landmark = counts(server.admin)
        assert (answers, by_landmark[name]) == (1, (1, 1))
        press(page, "Photos that you sent")
        press(page, "Erase")
        until(lambda: not server.admin.call("GET", "/v1/inbox")["items"])


def test_python_and_the_browser_agree_and_an_update_is_whole_or_nothing(
    server, visit, town, view, tmp_path
):
    with server:
        admin, app = server.admin, server.admin.new_app(offline=True)
        page, asked = visit(app, "phone"), []
        page.context.on("request", lambda request: asked.append(request.url))
        see(page, "Save for offline")
        assert not [it for it in asked if "/ort." in it]
        save(page)

        server.viewcone.run("models", "export", tmp_path / "pack")
        scores, tags = opened(tmp_path / "pack")[1], read_header(view.read_bytes()).tags
        for path in (view, town / "test/_unknown/00.jpg"):
            for step, context in (
                (1, [np.nan] * 4),
                (3, [np.nan] * 4),
                (4, [*tags.position, 8, 90]),
            ):
                image = np.ascontiguousarray(pixels(path)[::step, ::step])
                opaque = Image.fromarray(image).convert("RGBA").tobytes().decode("latin-1")
                found = page.evaluate(SCORES, [opaque, image.shape[1], context])
                assert found == pytest.approx(list(scores(image, context).values()), abs=0.05)

        before = saved_index(page)["pack"]
        other = next(it["name"] for it in before["landmarks"] if it["name"] != view.parent.name)
        admin.call("DELETE", f"/v1/landmarks/{other}")
        files = {it["name"].partition("-")[0]: it for it in app.call("GET", "/v1/pack")["files"]}
        page.context.route(f"**/{files['model.onnx']['sha256']}", lambda route: route.abort())
        with page.expect_event("requestfailed"):
            page.reload()
        assert saved_index(page)["pack"] == before
        page.context.route("**/v1/recognize", lambda route: route.abort())
        choose(page, "Pick a photo", view)
        expect(page.locator(".outcome h1")).to_have_text(view.parent.name)

        page.context.unroute_all()
        page.reload()
        until(lambda: len(saved_index(page)["pack"]["landmarks"]) == len(before["landmarks"]) - 1)
        for file in (files["network"], files["references"]):
            assert sum(it.endswith(file["sha256"]) for it in asked) == 1

        admin.call("DELETE", f"/v1/keys/{app.call('GET', '/v1/me')['id']}")
        page.reload()
        until(lambda: not page.evaluate("caches.keys()"))


def test_without_a_pack_a_live_view_sends_a_few_frames_and_counts_once(server, phone, view):
    with server, phone(f"{server.address}/#key={server.admin.new_app().key}") as page:
        sent = []
        page.on("request", lambda it: it.url.endswith("recognize") and sent.append(it))
        press(page, "Live view")
        expect(page.locator(".live h1")).to_have_text(view.parent.name)
        assert len(sent) >= 2
        page.wait_for_timeout(5000)
        assert len(sent) <= 3 and counts(server.admin)[0] == 1
        expect(page.get_by_text("Save for offline")).to_have_count(0)


def test_a_name_needs_most_frames_and_outlasts_a_few_without(server, visit):
    with server:
        page = visit(server.admin.new_app())
        for frames, shown in (
            ("..A..B.A...", "..........."),
            ("AAA..A.....", "..AAAAAAAA."),
            ("AAABABBB", "..AAAABB"),
        ):
            now, recent, seen = None, [], ""
            for name in frames:
                recent.insert(0, {"answer": {"landmark_id": name.strip(".")}})
                now = call_module(page, "visitor/steadying", "steadied", now, recent, 5)
                seen += now["answer"]["landmark_id"] if now else "."
            assert seen == shown


def test_the_manuals_examples(learnt_once, browser, view, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    learnt_once.run("models", "export", "pack")
    Path("photo.jpg").write_bytes(view.read_bytes())
    [python], [script] = (blocks(text_of("offline"), it) for it in ("python", "js"))
    exec(python, given := {})
    assert given["name"] == view.parent.name

    Path("dist").symlink_to(REPOSITORY / "node_modules/onnxruntime-web/dist")
    imports = json.dumps({"imports": {"onnxruntime-web": "/dist/ort.wasm.bundle.min.mjs"}})
    Path("index.html").write_text(f'<script type="importmap">{imports}</script>')
    Path("example.js").write_text(script)
    with browser.new_context() as context:
        site = "http://app.localhost/"  # no server is behind it: the files are handed in
        context.route("**", lambda it: it.fulfill(path=it.request.url.removeprefix(site)))
        (page := context.new_page()).goto(site + "index.html")
        assert page.evaluate("import('/example.js').then((it) => it.name)") == view.parent.name
