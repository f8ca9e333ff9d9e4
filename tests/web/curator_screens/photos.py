"""Adding, moving, removing and erasing photos."""

from playwright.sync_api import expect

from tests.api.takeout import TAKEN, files_of, write_takeout
from tests.web.driving import (
    choose,
    double_click,
    finish,
    fresh,
    go,
    new_landmark,
    photos_of,
    pick,
    press,
    see,
    speck,
)

MARKUP = "<img src=x onerror=alert(1)> & Sons"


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
