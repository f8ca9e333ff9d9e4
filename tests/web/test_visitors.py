"""A visitor's phone. The server keeps queries, which shows what the page sent."""

import json
import os

import pillow_heif
import pytest
from PIL import Image, ImageEnhance
from PIL.ExifTags import Base
from playwright.sync_api import expect

from benchmarks.accuracy.alterations import jpeg, opened, side_by_side
from tests.api.serving import new_view, serving_a_copy
from tests.web.driving import call_module, choose, control, fresh, press, saved, see
from viewcone.shared.feedback.inbox import photo_bytes, waiting_photos
from viewcone.shared.photos.declination import declination
from viewcone.shared.photos.header import read_header

# Stands in for the phone's own: it gives `window.fix`, and is silent once that is gone.
RECEIVER = "navigator.geolocation.watchPosition = (tell) => { window.fix && tell(window.fix) }"
SAFARI = """DeviceOrientationEvent.requestPermission = async () => {
    if (!window.event?.isTrusted) throw new DOMException("", "NotAllowedError");
    return "granted";
}"""


@pytest.fixture(scope="module")
def served(trained_once, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    with serving_a_copy(trained_once, folder, VIEWCONE_KEEP_QUERIES=str(folder / "kept")) as server:
        server.app = server.admin.new_app()
        yield server


@pytest.fixture(scope="module")
def view(town):
    return new_view(town)


@pytest.fixture(scope="module")
def tags(view):
    return read_header(view.read_bytes()).tags


@pytest.fixture
def standing(tags):
    position = {"latitude": tags.latitude, "longitude": tags.longitude, "accuracy": 8}
    return {"permissions": ["geolocation"], "geolocation": position}


def last_query(server):
    note = max(server.viewcone.settings.keep_queries.glob("*.json"), key=os.path.getmtime)
    [photo] = set(note.parent.glob(f"{note.stem}.*")) - {note}
    return photo.read_bytes(), json.loads(note.read_text())


def ask(page, button, file, answer):
    with page.expect_response("**/v1/recognize"):
        choose(page, button, file)
    expect(page.locator(".outcome h1")).to_have_text(answer)


def test_a_taken_photo_goes_with_the_live_position(visit, served, view, tags, standing):
    fields = {"name:fr": "La Bibliothèque", "web": "(www.example.org/a), javascript:alert(1)"}
    fields |= {"opening_hours": "24/7", "contact:fax": "1234"}
    served.admin.call("PATCH", f"/v1/landmarks/{view.parent.name}", json={"fields": fields})
    served.admin.call("POST", "/v1/landmarks:publish", json={"fields": ["web", "contact:fax"]})
    page = visit(served.app, "phone", locale="fr-CA", **standing)
    page.get_by_role("switch").check()
    magnetic = round(tags.heading - declination(*tags.position, None)) % 360
    page.evaluate(
        "angles => dispatchEvent(new DeviceOrientationEvent('deviceorientationabsolute', angles))",
        {"alpha": 360 - magnetic, "beta": 90, "gamma": 0, "absolute": True},
    )
    see(page, f"À 8 m près, orienté à {magnetic}°")
    ask(page, "Prendre une photo", fresh(saved(Image.open(view), quality=95)), "La Bibliothèque")
    see(page, "Votre position a été utilisée")
    sent = last_query(served)[1]
    assert (sent["latitude"], sent["longitude"]) == pytest.approx(tags.position)
    assert sent["heading"] == pytest.approx(tags.heading, abs=0.6)
    expect(page.locator(".outcome a")).to_have_attribute("href", "https://www.example.org/a")
    expect(page.locator(".reference, nav a, #account > *, dt:has-text(':fr')")).to_have_count(0)
    expect(page.locator("dt")).to_have_text(["Web", "Horaires", "Contact fax"])
    press(page, "Qu’y a-t-il à proximité\u00a0?")
    expect(page.get_by_role("dialog")).to_contain_text("La Bibliothèque")


def test_a_picked_photo_is_reduced_and_sends_only_its_own_tags(visit, served, view, standing):
    header, picture = read_header(view.read_bytes()), Image.open(view)
    exif = picture.getexif()
    exif[Base.Orientation] = 6
    large = saved(picture.resize((2400, 1800)).transpose(Image.Transpose.ROTATE_90), exif=exif)
    page = visit(served.app, "phone", **standing)
    page.get_by_role("switch").check()
    ask(page, "Pick a photo", fresh(large), view.parent.name)
    see(page, "The photo's own position was used")
    photo, sent = last_query(served)
    assert sent["latitude"] is None and sent["heading"] is None
    assert read_header(photo) == header.model_copy(update={"width": 1280, "height": 960})


def test_without_leave_no_format_gives_its_position_away(visit, served, view):
    pillow_heif.register_heif_opener()
    picture, page = Image.open(view), visit(served.app, "phone", permissions=[])
    plain, turned = picture.getexif(), Image.open(view).getexif()
    turned[Base.Orientation] = 6
    files = [
        saved(picture.transpose(Image.Transpose.ROTATE_90), "WEBP", exif=turned.tobytes()),
        *(saved(picture, kind, exif=plain.tobytes()) for kind in ("HEIF", "PNG", "JPEG")),
    ]
    for data in files:
        assert read_header(data).tags.position
        ask(page, "Pick a photo", fresh(data), view.parent.name)
        see(page, "No position was used")
        assert read_header(last_query(served)[0]).tags.position is None
        expect(page.locator(".query img")).to_have_js_property("naturalWidth", picture.width)
        expect(page.locator(".outline")).to_have_attribute("viewBox", "0 0 400 300")
        expect(page.locator(".outline polygon")).to_be_visible()
        page.get_by_role("switch").check()
        see(page, "Not allowed. Tap the icon beside the address")


def test_a_lost_fix_is_not_sent_and_safaris_compass_is_asked_for(visit, served, view, tags):
    fix = {"coords": {"latitude": tags.latitude, "longitude": tags.longitude, "accuracy": 8}}

    def prepare(page):
        page.clock.install()
        page.add_init_script(f"{RECEIVER}; {SAFARI}; window.fix = {json.dumps(fix)}")
        page.add_init_script("localStorage.setItem('viewcone.sensors', true)")

    page = visit(served.app, "phone", prepare=prepare)
    see(page, "Within 8 m")
    press(page, "Turn on the compass too")
    expect(control(page, "Turn on the compass too")).to_have_count(0)
    page.evaluate("window.fix = null")
    page.clock.fast_forward(30_000)
    ask(page, "Take a photo", fresh(saved(Image.open(view), quality=95)), view.parent.name)
    see(page, "No position was used")
    assert last_query(served)[1]["latitude"] is None
    # Safari gives the top's heading. Upright, then with the top to the left and to the right.
    for beta, gamma, compass in ((90, 0, 40), (0, -89, 310), (0, 89, 130), (180, 80, 310)):
        event = {"alpha": 123, "beta": beta, "gamma": gamma, "webkitCompassHeading": compass}
        assert call_module(page, "phone/compass", "cameraHeading", event) == pytest.approx(40)


def test_a_bad_connection_is_named_and_costs_no_key(visit, served, view):
    def prepare(page):
        page.clock.install()
        page.route("**/v1/me", lambda route: route.abort())

    page = visit(served.app, "phone", prepare=prepare)
    see(page, "The server cannot be reached")
    page.reload()
    page.unroute("**/v1/me")
    for reply, words in (
        ({"status": 502, "body": "<h1>Bad Gateway</h1>"}, "The server is not answering just now"),
        ({"status": 200, "body": "<html>Log in"}, "If this Wi-Fi has a sign-in page"),
    ):
        page.route("**/v1/recognize", lambda route, _, it=reply: route.fulfill(**it))
        choose(page, "Pick a photo", view)
        see(page, words)
        page.unroute("**/v1/recognize")
        expect(page.locator(".outcome h1")).to_have_text(view.parent.name)
    page.route("**/v1/recognize", lambda route: None, times=1)
    with page.expect_request("**/v1/recognize"):
        choose(page, "Pick a photo", view)
    page.clock.fast_forward(61_000)
    see(page, "Check the connection")
    press(page, "Try again")
    expect(page.locator(".outcome h1")).to_have_text(view.parent.name)
    choose(page, "Take a photo", fresh(b"words"))
    expect(page.get_by_role("alert")).to_contain_text("image.jpg", ignore_case=True)


def test_a_photo_is_kept_only_with_consent(visit, served, view, standing):
    page, dark = visit(served.app, "phone", **standing), ImageEnhance.Brightness(opened(view))
    ask(page, "Pick a photo", view, view.parent.name)
    press(page, "Yes")
    press(page, "No thanks")
    see(page, "The photo was not kept")
    page.get_by_role("switch").check()
    ask(page, "Take a photo", fresh(saved(dark.enhance(0.005))), "Not recognised")
    see(page, "too dark")
    see(page, "Did you mean…?")
    press(page, view.parent.name)
    see(page, "May the curators keep this photo?")
    assert served.admin.call("GET", "/v1/inbox")["items"] == []
    press(page, "Send the photo")
    see(page, "was sent to the curators")
    [item] = served.admin.call("GET", "/v1/inbox")["items"]
    assert item["visitor"]["landmark"] == view.parent.name


def test_a_cut_off_jpeg_is_called_damaged(visit, served, view):
    page, whole = visit(served.app, "phone"), view.read_bytes()
    choose(page, "Pick a photo", fresh(whole[: len(whole) // 2]))
    see(page, "cut off or damaged")
    ask(page, "Pick a photo", fresh(whole[:-2]), view.parent.name)


def test_nothing_is_said_of_a_verdict_until_the_server_has_it(visit, served, view, town):
    page, dark = visit(served.app, "phone"), ImageEnhance.Brightness(opened(view)).enhance(0.005)
    ask(page, "Pick a photo", fresh(saved(dark)), "Not recognised")
    page.context.set_offline(True)
    press(page, "Yes, tell the curators")
    see(page, "Trying again")
    expect(page.locator(".feedback")).to_have_text("Sending…")
    page.context.set_offline(False)
    see(page, "May the curators keep")
    expect(page.locator(".toast")).to_have_count(0)
    assert sum(served.admin.call("GET", "/v1/field")["wanted"].values()) == 1
    page.route("**/feedback", lambda route: route.abort())
    press(page, "Send the photo")
    press(page, "Stop trying")
    see(page, "may or may not have reached the curators")
    press(page, "Take it back")
    see(page, "The photo was erased")


def test_a_photo_goes_as_the_switch_is_then_and_can_be_erased(visit, served, view, tags, standing):
    store, page = served.viewcone.store(), visit(served.app, "phone", **standing)
    before = waiting_photos(store)
    for is_on in (True, False):
        page.get_by_role("switch").check()
        ask(page, "Take a photo", fresh(view.read_bytes()), view.parent.name)
        press(page, "Yes")
        page.get_by_role("switch").set_checked(is_on)
        see(page, f"{'with' if is_on else 'without'} where it was taken")
        press(page, "Send the photo")
        see(page, "was sent to the curators")
        [kept] = waiting_photos(store) - before
        position = read_header(photo_bytes(store, kept)).tags.position
        assert position == (pytest.approx(tags.position) if is_on else None)
        if is_on:
            press(page, "Take it back")
            see(page, "The photo was erased")
        else:
            page.reload()
            press(page, "Photos that you sent")
            press(page, "Erase")
            see(page, "None is left")
        assert waiting_photos(store) == before


def test_two_landmarks_in_one_photo_are_both_shown(visit, served, town):
    paths = sorted(town.glob("test/[!_]*/00.jpg"))[:2]
    page = visit(served.app, "phone")
    choose(page, "Pick a photo", fresh(jpeg(side_by_side([opened(path) for path in paths]))))
    see(page, "Also in view")
    expect(page.locator(".outline polygon")).to_have_count(2)
    for path in paths:
        expect(page.locator(".outcome")).to_contain_text(path.parent.name)
