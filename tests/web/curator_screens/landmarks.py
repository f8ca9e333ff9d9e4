"""The list of landmarks, and a landmark's fields and position."""

from pathlib import Path

from playwright.sync_api import expect

from tests.web.driving import (
    choose,
    finish,
    fresh,
    go,
    new_landmark,
    press,
    see,
)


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
