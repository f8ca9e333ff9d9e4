"""The page in real Chromium. The server keeps queries, which shows what the page sent."""

import json
import os
import shutil
from io import BytesIO

import pytest
from PIL import Image
from PIL.ExifTags import Base
from playwright.sync_api import expect

from benchmarks.accuracy.alterations import jpeg, opened, side_by_side
from tests.api.serving import Client, Served, new_view, serving_a_copy
from viewcone.shared.photos.declination import declination
from viewcone.shared.photos.header import read_header

MARKUP = "<img src=x onerror=alert(1)> & Sons"


@pytest.fixture(scope="module")
def served(trained_once, tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    with serving_a_copy(trained_once, folder, VIEWCONE_KEEP_QUERIES=str(folder / "kept")) as server:
        yield server


@pytest.fixture(scope="module")
def view(town):
    return new_view(town)


def serving(viewcone, folder):
    return Served(
        viewcone, folder, VIEWCONE_PROCESSES="1", VIEWCONE_KEEP_QUERIES=str(folder / "kept")
    )


def last_query(server):
    note = max(server.viewcone.settings.keep_queries.glob("*.json"), key=os.path.getmtime)
    return note.with_suffix(".jpeg").read_bytes(), json.loads(note.read_text())


def choose(page, button, files):
    with page.expect_file_chooser() as asked:
        page.get_by_role("button", name=button).click()
    asked.value.set_files(files)


def fresh(data):
    """A file made this moment, as a camera's is."""
    return {"name": "image.jpg", "mimeType": "image/jpeg", "buffer": data}


def without_tags(photo):
    bare = BytesIO()
    Image.open(photo).save(bare, "JPEG", quality=95)
    return bare.getvalue()


def standing_at(tags):
    position = {"latitude": tags.latitude, "longitude": tags.longitude, "accuracy": 8}
    return {"permissions": ["geolocation"], "geolocation": position}


def switch_on_sensors(page, tags):
    """Hold the phone upright, facing as the tags say."""
    magnetic = round(tags.heading - declination(*tags.position, None)) % 360
    page.get_by_role("switch").check()
    angles = {"alpha": 360 - magnetic, "beta": 90, "gamma": 0, "absolute": True}
    page.evaluate(
        "angles => dispatchEvent(new DeviceOrientationEvent('deviceorientationabsolute', angles))",
        angles,
    )
    expect(page.get_by_text(f"Within 8 m, facing {magnetic}°")).to_be_visible()


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def expect_answer(page, name):
    expect(page.locator(".outcome h1")).to_have_text(name)


def test_a_phone_goes_from_an_empty_store_to_an_answer(visit, viewcone, town, view, tmp_path):
    tags = read_header(view.read_bytes()).tags
    with serving(viewcone, tmp_path) as server:
        page = visit(server.admin, "phone", **standing_at(tags))
        choose(page, "Pick a photo", view)
        press(page, "Go to landmarks", "link")
        assert server.admin.key not in page.url
        for folder in sorted((town / "train").iterdir())[:2]:
            choose(page, "Add photos", sorted(folder.iterdir()))
            page.get_by_role("combobox", name="Landmark").fill(folder.name)
            page.keyboard.press("Enter")
            expect(page.locator(".tile", has_text=folder.name)).to_contain_text("5 photos")
        press(page, "Train")
        expect(page.get_by_text("Published a model of 2 landmarks")).to_be_visible()

        press(page, "Recognise", "link")
        switch_on_sensors(page, tags)
        choose(page, "Take a photo", fresh(without_tags(view)))
        expect_answer(page, view.parent.name)
        expect(page.locator(".reference img")).to_be_visible()
        sent = last_query(server)[1]
        assert (sent["latitude"], sent["longitude"]) == pytest.approx(tags.position)
        assert sent["heading"] == pytest.approx(tags.heading, abs=0.6)
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_desktop_goes_from_an_empty_store_to_an_answer(visit, viewcone, town, view, tmp_path):
    for folder in sorted((town / "train").iterdir())[:2]:
        shutil.copytree(folder, tmp_path / "photos" / folder.name)
    (tmp_path / "photos" / view.parent.name / "broken.jpg").write_text("words")
    with serving(viewcone, tmp_path) as server:
        page = visit(server.admin, "desktop", color_scheme="dark")
        press(page, "Landmarks", "link")
        expect(page.get_by_text("No landmarks yet")).to_be_visible()
        drag = {"items": [], "files": [str(tmp_path / "photos")], "dragOperationsMask": 1}
        devtools = page.context.new_cdp_session(page)
        for kind in ("dragEnter", "dragOver", "drop"):
            devtools.send(
                "Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 300, "data": drag}
            )
        press(page, "Add")
        expect(page.get_by_role("dialog", name="Added 10 photos")).to_contain_text("broken.jpg")
        page.keyboard.press("Escape")
        expect(page.locator(".tile img")).to_have_count(2)
        expect(page.locator(".plan circle")).to_have_count(2)
        press(page, "Train")
        expect(page.get_by_text("Published a model")).to_be_visible()
        press(page, "Recognise", "link")
        choose(page, "Pick a photo", view)
        expect_answer(page, view.parent.name)
        expect(page.locator(".outline polygon")).to_be_visible()


def test_a_picked_photo_is_reduced_and_sends_only_its_own_tags(visit, served, view):
    header, picture, large = read_header(view.read_bytes()), Image.open(view), BytesIO()
    exif = picture.getexif()
    exif[Base.Orientation] = 6
    picture.resize((2400, 1800)).transpose(Image.Transpose.ROTATE_90).save(large, "JPEG", exif=exif)
    page = visit(served.admin.new_app(), "phone", **standing_at(header.tags))
    switch_on_sensors(page, header.tags)
    choose(page, "Pick a photo", fresh(large.getvalue()))
    expect_answer(page, view.parent.name)
    photo, sent = last_query(served)
    assert sent["latitude"] is None and sent["heading"] is None
    assert read_header(photo) == header.model_copy(update={"width": 1280, "height": 960})
    expect(page.locator(".reference, nav a")).to_have_count(0)


def test_two_landmarks_in_one_photo_are_both_shown(visit, served, town):
    paths = sorted(town.glob("test/[!_]*/00.jpg"))[:2]
    page = visit(served.admin, "phone")
    choose(page, "Pick a photo", fresh(jpeg(side_by_side([opened(path) for path in paths]))))
    expect(page.get_by_text("Also in view")).to_be_visible()
    for path in paths:
        expect(page.locator(".outcome")).to_contain_text(path.parent.name)


def test_it_works_with_permissions_denied(visit, served, view):
    page = visit(served.admin.new_app(), "phone", permissions=[])
    page.get_by_role("switch").check()
    expect(page.get_by_text("Not allowed")).to_be_visible()
    choose(page, "Take a photo", fresh(b"words"))
    expect(page.get_by_role("alert")).to_contain_text("image.jpg", ignore_case=True)
    choose(page, "Take a photo", fresh(without_tags(view)))
    expect_answer(page, view.parent.name)
    assert last_query(served)[1]["latitude"] is None


def test_a_stranger_is_adopted_and_the_new_model_rolled_back(visit, served, town):
    page = visit(served.admin, "desktop")
    choose(page, "Pick a photo", town / "test" / "_unknown" / "00.jpg")
    expect_answer(page, "Not recognised")
    page.get_by_role("combobox", name="Landmark").fill(MARKUP)
    press(page, "Add photo")
    press(page, "Train now")
    expect(page.get_by_text("Published a model of 5 landmarks")).to_be_visible()
    press(page, "Landmarks", "link")
    page.locator(".tile", has_text=MARKUP).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    press(page, "Models", "link")
    published = page.locator("li", has=page.get_by_text("Published", exact=True))
    press(page, "Roll back")
    expect(published).to_contain_text("4 landmarks")
    press(page, "Publish")
    expect(published).to_contain_text("5 landmarks")


def test_a_photo_is_misfiled_and_the_audit_puts_it_back(visit, served, town):
    home, elsewhere = (folder.name for folder in sorted((town / "train").iterdir())[1:3])
    page = visit(served.admin, "desktop")
    press(page, "Landmarks", "link")
    page.locator(".tile", has_text=home).click()
    press(page, "00.jpg")
    page.get_by_role("combobox", name="Landmark").select_option(label=elsewhere)
    press(page, "Save")
    expect(page.locator(".tile")).to_have_count(4)
    press(page, "Audit", "link")
    press(page, "Run an audit")
    press(page, f"Move to {home}")
    expect(page.get_by_text("Moved the photo")).to_be_visible()
    assert served.admin.call("GET", f"/v1/landmarks/{home}")["photos"] == 5


def test_keys_are_entered_made_and_revoked(visit, served):
    page = visit(Client(served.address, "wrong"), "desktop")
    expect(page.get_by_label("Key")).to_be_focused()
    page.keyboard.type(served.admin.key + "\n")
    press(page, "Keys", "link")
    press(page, "New key")
    page.keyboard.type("Guide\n")
    secret = page.get_by_role("textbox", name="Key", exact=True).input_value()
    guide = visit(Client(served.address, secret), "desktop")
    press(guide, "API", "link")
    guide.locator("summary", has_text="/v1/recognize").click()
    expect(guide.get_by_text("Degrees clockwise from true north").first).to_be_visible()
    press(page, "Close")
    page.locator("li", has_text="Guide").get_by_role("button").click()
    page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    guide.reload()
    expect(guide.get_by_role("heading")).to_have_text("Enter your key")
