"""A curator's jobs, by keyboard, on the trained town."""

import re
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.api.serving import Client, serving_a_copy
from tests.api.takeout import TAKEN, files_of, write_takeout
from tests.product import REPOSITORY
from tests.web.driving import (
    call_module,
    choose,
    control,
    double_click,
    finish,
    fresh,
    go,
    new_landmark,
    pick,
    press,
    saved,
    see,
    speck,
)
from tests.web.tour import furnish

MARKUP = "<img src=x onerror=alert(1)> & Sons"


@pytest.fixture(scope="module")
def admin(trained_once, town, tmp_path_factory):
    with serving_a_copy(trained_once, tmp_path_factory.mktemp("page")) as server:
        furnish(server.admin, town)
        yield server.admin


def photos_of(admin, landmark):
    found = admin.call("GET", "/v1/photos", params={"landmark": landmark})["items"]
    return [photo["id"] for photo in found]


def test_the_audit_says_what_it_did_and_a_double_click_does_it_once(visit, admin, town):
    home, page = min(town.glob("train/*")).name, visit(admin, at="audit")
    for verb, summary in (
        ("Dismiss", "Dismissed 1 finding on"),
        ("Remove", "Removed 1 photo"),
        (f"Move to {home}", f"Moved 1 photo to {home}"),
    ):
        made = admin.call("GET", "/v1/changes")["total"]
        double_click(page, verb)
        see(page, summary)
        assert admin.call("GET", "/v1/changes")["total"] == made + 1
        press(page, "Undo")
        expect(page.locator(".toast").last).to_have_text("Undone.")
    page.route("**/v1/overview", lambda route: route.abort())  # so the screen stays stale
    suspect = admin.call("GET", "/v1/audit")["suspects"][0]["id"]
    admin.call("POST", "/v1/photos:remove", json={"photos": [suspect]})
    press(page, f"Move to {home}")
    see(page, "Nothing changed")
    page.unroute("**/v1/overview")
    go(page, "changes")
    press(page, "Undo")
    expect(page.locator(".rows > li").first).to_contain_text("Undone")
    assert admin.call("GET", "/v1/audit")["suspects"][0]["id"] == suspect


def test_a_worse_candidate_is_shown_as_such_through_publishing_and_back(visit, admin, town):
    page = visit(admin, at="models")
    press(page, "Compare it", "link")
    see(page, "2 landmarks with other photos")
    press(page, "Publish")
    see(page, "This model is published")
    good = admin.call("GET", "/v1/overview")["published"]["id"]
    go(page, "models")
    expect(page.locator(".banner")).to_have_count(0)
    one, other = (folder.name for folder in sorted(town.glob("train/*"))[2:])
    for photos, to in [(photos_of(admin, one), other), (photos_of(admin, other), one)]:
        admin.call("POST", "/v1/photos:move", json={"photos": photos, "to": to})
    see(page, "The photos have changed")
    double_click(page, "Train a candidate")
    see(page, "did worse on the check set")
    page.locator(".toast").get_by_role("button", name="Compare").press("Enter")
    see(page, "Worse: 2 photos")
    expect(page.locator(".tile img")).to_have_count(2)
    double_click(page, "Publish")
    see(page, "Publish a worse model?")
    assert admin.call("GET", "/v1/overview")["published"]["id"] == good
    double_click(page, "Publish anyway")
    see(page, "This model is published")
    go(page, "models")
    double_click(page, "Roll back")
    double_click(page, "Roll back")
    newest, before, _ = (page.get_by_role("listitem").nth(at) for at in range(3))
    expect(before).to_contain_text("Published")
    expect(newest).to_contain_text("Worse on the check set")
    go(page, "activity?kind=train")
    expect(page.locator(".rows .badge")).to_have_text(["Held back", "Done", "Done"])
    go(page, "checks")
    press(page, "Select check.jpg", "checkbox")
    double_click(page, "Remove")
    see(page, "Removed 1 check photo")
    press(page, "Undo")
    expect(page.locator(".tile")).to_have_count(2)


def test_the_inbox_is_reviewed_by_single_keys(visit, admin):
    page, before = visit(admin, at="inbox"), admin.call("GET", "/v1/overview")["photos"]
    see(page, "2 photos from visitors")
    double_click(page, "Reject")
    for key, said, left in (
        (None, "Rejected 1 photo from the inbox", 1),
        ("u", "Undone", 2),
        ("x", "Rejected 1 photo from the inbox", 1),
        ("a", "Added 1 photo to", 0),
    ):
        key and page.keyboard.press(key)
        expect(page.locator(".toast").last).to_contain_text(said)
        see(page, re.compile(f"^{left} photos? from visitors"))
        assert admin.call("GET", "/v1/inbox")["total"] == left
    assert admin.call("GET", "/v1/overview")["photos"] == before + 1
    press(page, "Field report", "link")
    see(page, "1 corrected")
    page.reload()
    go(page, "changes")
    rejection = page.locator(".rows > li").nth(1)
    expect(rejection.locator("img")).to_have_count(1)
    rejection.get_by_role("button", name="Undo").press("Enter")
    expect(rejection).to_contain_text("Undone")
    assert admin.call("GET", "/v1/inbox")["total"] == 1


def test_photos_go_to_the_landmark_on_show_and_can_be_added_after_removal(visit, admin):
    landmark = admin.call("POST", "/v1/landmarks", 201, json={"name": MARKUP})
    namesake = admin.call("POST", "/v1/landmarks", 201, json={"name": "Pier", "own_id": "7"})
    page, photo = visit(admin, at=f"landmarks/{landmark['id']}"), fresh(speck())
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    choose(page, "Add photos", photo)
    for id_, name in ((landmark["id"], "7"), (namesake["id"], MARKUP)):
        admin.call("PATCH", f"/v1/landmarks/{id_}", json={"name": name})
    press(page, "Add")
    expect(page.locator(".tile")).to_have_count(1)
    finish(page, "Close")
    assert photos_of(admin, namesake["id"]) == []
    press(page, "image.jpg")
    press(page, "Remove")
    see(page, "Remove 1 photo?")
    finish(page, "Remove")
    choose(page, "Add photos", photo)
    press(page, "Add")
    see(page, "left out, as they were removed")
    finish(page, "Bring back what was removed")
    press(page, "Select image.jpg", "checkbox")
    page.get_by_role("group", name="Selection").get_by_role("button", name="Remove").press("Enter")
    press(page, "Erase for good…")
    expect(page.get_by_role("dialog", name="Erase 1 photo").locator("img")).to_have_count(1)
    double_click(page, "Erase")
    see(page, "Erased 1 photo")
    see(page, "Added 1 photo to 7")
    go(page, "changes")
    expect(page.locator(".rows > li").first).to_contain_text("Added 1 photo to 7")
    expect(page.locator(".rows")).not_to_contain_text("image.jpg")


def test_a_takeout_goes_in_by_album_and_without_its_live_videos(visit, admin, tmp_path):
    page = visit(admin, at="landmarks")
    page.locator("[webkitdirectory]").set_input_files(write_takeout(tmp_path, "Boathouse"))
    press(page, "Add")
    see(page, "no albums: Photos from 2019")
    assert files_of(admin, "Boathouse") == TAKEN


def test_a_photo_that_has_moved_loses_its_tick_and_no_stale_screen_destroys_it(visit, admin):
    home, away = new_landmark(admin, "Barn", 4), new_landmark(admin, "Shed", 1)
    ids, page = photos_of(admin, "Barn"), visit(admin, at=f"landmarks/{home['id']}")
    selection = page.get_by_role("group", name="Selection")

    def move(photo):
        admin.call("POST", "/v1/photos:move", json={"photos": [photo], "to": away["id"]})

    press(page, "Select 0.jpg", "checkbox")
    press(page, "0.jpg")
    press(page, "Move")
    pick(page, "Shed")
    finish(page, "Move")
    expect(page.locator(".tile")).to_have_count(3)
    expect(selection).to_have_count(0)
    press(page, "Undo")
    press(page, "Select all 4")
    see(page, "4 selected")
    move(ids[1])
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    see(page, "3 selected")

    # The dialog is open by the time that a colleague moves one.
    for photo, for_good in ((ids[2], True), (ids[3], False)):
        selection.get_by_role("button", name="Remove").press("Enter")
        if for_good:
            press(page, "Erase for good…")
        move(photo)
        press(page, "Erase" if for_good else "Remove")
        see(page, "Someone has just moved 1 photo")
        finish(page, "Cancel")
    see(page, "1 selected")
    press(page, "Remove")
    see(page, "Its 1 photo")
    expect(page.get_by_role("dialog").locator("img")).to_have_count(1)
    admin.call("POST", "/v1/photos:move", json={"photos": [ids[1]], "to": home["id"]})
    press(page, "Remove")
    see(page, "now has 2 photos")
    assert set(ids) < {*photos_of(admin, "Barn"), *photos_of(admin, "Shed")}
    stale = {"id": ids[2], "action": "remove", "filed_under": home["id"]}
    admin.refusal("POST", "/v1/audit:apply", 412, json={"fixes": [stale]})


def test_an_imported_field_is_private_until_it_is_ticked(visit, admin):
    page, app = visit(admin, at="landmarks"), admin.new_app()
    choose(page, "Import", fresh(b"name,keyholder,website\nChapel,Anna,example.org\n", "list.csv"))
    expect(page.get_by_role("dialog")).to_contain_text("publish them for apps: keyholder.")
    finish(page, "Import")
    go(page, "landmarks/Chapel")
    private = page.get_by_role("region", name="Private fields")
    expect(private.locator("dd")).to_have_text(["Anna"])
    private.get_by_role("button", name="Publish…").press("Enter")
    for name in ("keyholder", "website"):
        page.get_by_role("checkbox", name=name).press("Space")
    finish(page, "Save")
    expect(private.locator("dd")).to_have_text(["example.org"])
    assert app.call("GET", "/v1/landmarks/Chapel")["fields"] == {"keyholder": "Anna"}
    admin.call("DELETE", f"/v1/keys/{app.call('GET', '/v1/me')['id']}")


def test_a_pile_is_labelled_group_by_group_and_outlasts_the_tab(visit, admin, town):
    name = min(it.name for it in town.glob("train/*"))
    views = [fresh(saved(Image.open(it)), it.name) for it in town.glob(f"train/{name}/0[12].*")]
    singles = [fresh(speck(), f"odd {number}.jpg") for number in range(4)]
    new_landmark(admin, "Folly", 1)
    admin.call("PATCH", "/v1/landmarks/Folly", json={"name": "Grotto"})
    page = visit(admin, at="label")
    choose(page, "Add photos", [*views, *singles, fresh(b"?", "bad.jpg")])
    expect(page.get_by_role("dialog")).to_contain_text("bad.jpg")
    finish(page, "Close")
    expect(page.get_by_role("heading", level=2)).to_have_text(name)
    see(page, "2 of 2 ticked")
    double_click(page, "Leave all out")
    see(page, "1 group to go")
    press(page, "Undo")
    press(page, "Select 02.jpg", "checkbox")
    for title in ("Single photos", name):
        press(page, "Later")
        expect(page.get_by_role("heading", level=2)).to_have_text(title)
        page.reload()
    see(page, "1 of 2 ticked")
    before = len(photos_of(admin, name))
    page.keyboard.press("a")
    see(page, f"Added 1 photo to {name}")
    assert len(photos_of(admin, name)) == before + 1
    expect(page.locator(".tile")).to_have_text(["02.jpg"])
    press(page, "Later")
    page.get_by_label("Select odd 0.jpg").click()
    page.get_by_label("Select odd 2.jpg").click(modifiers=["Shift"])
    see(page, "3 of 4 ticked")
    page.keyboard.press("l")
    pick(page, "Folly")
    finish(page, "Add")
    expect(page.locator(".tile")).to_have_text(["odd 3.jpg"])
    assert [len(photos_of(admin, it)) for it in ("Folly", "Grotto")] == [3, 1]
    page.keyboard.press("u")
    see(page, "3 of 4 ticked")
    assert admin.call("GET", "/v1/landmarks/Folly")["name"] == "Grotto"


def test_messages_are_true_and_screens_follow_the_server(visit, admin):
    new_landmark(admin, "Lodge")
    page = visit(admin, at="keys")
    admin.call("POST", "/v1/keys", 201, json={"name": "Made elsewhere"})
    see(page, "Made elsewhere")
    admin.call("DELETE", "/v1/keys/Made elsewhere")

    go(page, "landmarks/Lodge")
    press(page, "Select 0.jpg", "checkbox")
    page.get_by_role("group", name="Selection").get_by_role("button", name="Remove").press("Enter")
    page.route("**/v1/photos:remove", lambda route: route.fetch() and route.abort(), times=1)
    finish(page, "Remove")  # its first reply is lost
    expect(page.locator(".toast")).to_have_text(["Removed 1 photo of Lodge.Undo"])
    page.context.set_offline(True)
    press(page, "Remove")
    press(page, "Remove")
    expect(page.get_by_role("dialog")).to_contain_text("cannot be reached")
    finish(page, "Cancel")
    page.context.set_offline(False)
    expect(page.get_by_text("cannot be reached")).to_have_count(0)

    admin.call("POST", f"/v1/models/{admin.run('/v1/models')['result']['model']}/publish")
    go(page, "models")
    press(page, "Train a candidate")
    see(page, "Nothing has changed, so the published model stays")
    assert len(photos_of(admin, "Lodge")) == 1  # what was cancelled never went through
    for message, shown in (
        ("there is no job '270101-120000-0123456789ab'; it may", "There is no such job; it may."),
        (f"its id 'p1' belongs to photo {'a' * 32}", "Its id 'p1' belongs to that photo."),
    ):
        assert call_module(page, "core/words", "sentence", message) == shown


def test_the_list_is_exported_edited_previewed_and_imported(visit, admin):
    new_landmark(admin, "Kiosk", 1)
    page = visit(admin, at="landmarks")
    press(page, "Export")
    with page.expect_download() as download:
        press(page, "Download")
    table = Path(download.value.path()).read_bytes().replace(b"Kiosk", "Café".encode())
    choose(page, "Import", fresh(table, "list.csv"))
    see(page, "0 new, 1 changed")
    assert admin.call("GET", "/v1/landmarks/Kiosk")["name"] == "Kiosk"
    finish(page, "Import")
    page.get_by_role("searchbox").fill("cafe")
    expect(page.locator(".tile strong")).to_have_text(["Café"])
    page.locator(".tile").press("Enter")
    press(page, "Edit")
    page.get_by_label("Your own id").fill("c-1")
    press(page, "Add a translation")
    page.get_by_label("Field", exact=True).last.fill("name:sv")
    page.get_by_label("Text of name:").fill("Kaféet")
    finish(page, "Save")
    assert admin.call("GET", "/v1/landmarks/c-1?language=sv")["name"] == "Kaféet"
    press(page, "Remove")
    finish(page, "Remove")
    press(page, "New")
    page.keyboard.type("Café\n")
    see(page, "No photos yet")


def test_a_landmark_is_placed_by_dragging_and_by_arrow_keys(visit, admin, town):
    before = admin.call("GET", f"/v1/landmarks/{min(town.glob('train/*')).name}")
    page = visit(admin, at=f"landmarks/{before['id']}")
    photos = admin.call("GET", f"/v1/photos?landmark={before['id']}")["items"]
    aimed = [photo for photo in photos if None not in (photo["latitude"], photo["heading"])]
    assert len(aimed) >= 5
    expect(page.locator(".camera path")).to_have_count(len(aimed))
    pin = page.get_by_role("application")
    pin.hover()
    box = pin.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] - 20)
    page.mouse.up()
    pin.press("Shift+ArrowRight")
    press(page, "Save position")
    see(page, "Placed by hand")
    after = admin.call("GET", f"/v1/landmarks/{before['id']}")
    assert 0 < after["latitude"] - before["latitude"] < 1e-3
    assert 0 < after["longitude"] - before["longitude"] < 1e-3


def test_a_visitors_link_leaves_the_administrators_key_alone(visit, admin):
    page = visit(Client(admin.address, "wrong"), permissions=["clipboard-read", "clipboard-write"])
    page.get_by_text("I have another key").press("Enter")
    page.get_by_label("Key").fill(admin.key)
    press(page, "Continue")
    keys = control(page, "Keys", "link")
    expect(keys).to_be_visible()
    while not keys.evaluate("link => link === document.activeElement"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    press(page, "New key")
    page.keyboard.type("Guide\n")
    expect(page.get_by_role("img", name="QR code")).to_be_visible()
    press(page, "Copy the link")
    see(page, "Copied")
    link = page.evaluate("navigator.clipboard.readText()")
    finish(page, "Close")
    guide = page.context.new_page()
    guide.goto(link)
    see(guide, "What is that building?")
    page.reload()
    double_click(page, "Revoke")
    double_click(page, "Revoke")
    see(page, "No keys for visitors yet")
    guide.reload()
    see(guide, "This link no longer works")
    press(guide, "Back to your own key")
    double_click(guide, "Sign out")
    see(guide, "You will need an administrator's key")
    finish(guide, "Cancel")
    press(guide, "API", "link")
    guide.locator("summary", has_text="/v1/recognize").press("Enter")
    see(guide, "Degrees clockwise from true north")


def test_a_citys_curator_is_offered_only_what_works(visit, admin):
    refused, curator = [], admin.new_app(role="admin", only="city=Eastby")

    def watch(page):
        page.on("response", lambda reply: reply.status == 403 and refused.append(reply.url))

    page = visit(curator, at="landmarks", prepare=watch)
    see(page, "No landmarks yet")
    press(page, "New")
    page.keyboard.type("Pier\n")
    expect(page.get_by_role("region", name="Private fields")).to_contain_text("Eastby")
    for screen in ("photos", "label", "inbox", "field", "activity", "changes"):
        go(page, screen)
        expect(page.get_by_role("heading", level=1)).to_be_visible()
    expect(page.locator("#sections a")).to_have_text(
        ["Recognise", "Landmarks", "Review", "Activity"]
    )
    assert not refused


def test_no_message_names_a_command(visit, admin):
    sources = [*REPOSITORY.glob("shared/**/*.py"), *REPOSITORY.glob("coordinator/actions/*.py")]
    texts = (
        re.sub(r'"\s+f?"(?!")', "", re.sub(r'(?s)""".*?"""', "", it.read_text())) for it in sources
    )
    messages = re.findall(r'"([^"\n]*[:;,.] [^"\n]*`viewcone [^"\n]*)"', "\n".join(texts))
    page = visit(admin)
    assert len(messages) > 5
    for message in messages:
        shown = call_module(page, "core/words", "sentence", message)
        assert "`viewcone" not in shown and message[1:12] in shown
