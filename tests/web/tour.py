"""A store with something on every screen, and a walk through them all."""

from PIL import Image
from playwright.sync_api import expect

from tests.web.driving import choose, fresh, go, press, saved, see, send_feedback

SETTLE = """async () => {
    await (await import("./page/core/data.js")).settled();
    for (const it of document.getAnimations()) it.cancel();
}"""
LIST = b"name,latitude,longitude,name:fr\nOld Mill,59.3,18.1,Vieux Moulin\n"


def furnish(admin, town):
    """On the trained town: a check set, a misfiled photo, its audit, a candidate and feedback."""
    views = sorted(town.glob("test/[!_]*/00.jpg"))
    first, second = (view.parent.name for view in views[:2])
    fields = {
        "description": "See https://example.org/visit.",
        "name:fr": "La première",
        "keyholder": "Anna",
    }
    admin.call("PATCH", f"/v1/landmarks/{first}", json={"fields": fields})
    checks = [("photos", (f"{it.parent.name}/check.jpg", it.read_bytes())) for it in views[2:]]
    admin.call("POST", "/v1/checks", files=checks)
    [photo] = admin.call("GET", "/v1/photos", params={"landmark": first, "limit": 1})["items"]
    admin.call("POST", "/v1/photos:move", json={"photos": [photo["id"]], "to": second})
    admin.run("/v1/audit")
    admin.run("/v1/models", json={"publish": False})
    standing = {name: photo[name] for name in ("latitude", "longitude", "heading")}
    send_feedback(app := admin.new_app(), views[0], right="true", **standing)
    send_feedback(app, views[1], right="false", landmark=first, **standing)
    admin.call("DELETE", f"/v1/keys/{app.call('GET', '/v1/me')['id']}")


def visitors_screens(page, town):
    see(page, "What is that building?")
    yield "invitation"
    choose(page, "Pick a photo", min(town.glob("test/[!_]*/00.jpg")))
    see(page, "Is this right?")
    yield "answer"
    press(page, "Yes")
    see(page, "May the curators keep")
    yield "consent"
    page.get_by_role("switch").check()
    choose(page, "Pick a photo", town / "test" / "_unknown" / "00.jpg")
    see(page, "Not recognised")
    yield "unknown"
    press(page, "What is nearby?")
    yield from _dialog(page, "nearby")


def curators_screens(page, admin, town, more=()):
    name = min(town.glob("train/*")).name
    landmark = admin.call("GET", f"/v1/landmarks/{name}")["id"]
    candidate = admin.call("GET", "/v1/models")["items"][0]["id"]
    for screen in (
        *("photos", "inbox", "audit", "field", "models", f"models/{candidate}", "checks"),
        *("coverage", "activity", "changes", "api", *more, "keys"),
    ):
        yield from _screen(page, screen)
    press(page, "New key")
    page.get_by_label("Who or what").fill(f"Guide {admin.call('GET', '/v1/keys')['total']}")
    press(page, "Make key")
    see(page, "Copy it now")
    yield from _dialog(page, "key")
    yield from _screen(page, "label")
    views = sorted(town.glob(f"train/{name}/0[12].jpg"))
    choose(page, "Add photos", [fresh(saved(Image.open(it)), it.name) for it in views])
    see(page, "to go")
    page.evaluate(SETTLE)
    yield "group"
    yield from _screen(page, "landmarks")
    press(page, "Fields")
    yield from _dialog(page, "fields")
    choose(page, "Import", fresh(LIST, "list.csv"))
    see(page, "1 new")
    yield from _dialog(page, "import")
    page.locator("[webkitdirectory]").set_input_files(town / "train")
    yield from _dialog(page, "upload")
    yield from _screen(page, f"landmarks/{landmark}", "landmark")
    for button in ("Edit", "Merge", "Remove", "01.jpg"):
        press(page, button)
        yield from _dialog(page, button)
    press(page, "Select 01.jpg", "checkbox")
    yield "selection"
    cover = admin.call("GET", f"/v1/landmarks/{name}")["cover"]
    yield from _screen(page, f"photos/{cover}", "regions")
    press(page, "Type a box…")
    yield from _dialog(page, "region")


def _screen(page, address, name=None):
    go(page, address)
    page.evaluate(SETTLE)
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    yield name or address.replace("/", " ")[:8]


def _dialog(page, name):
    expect(page.get_by_role("dialog")).to_be_visible()
    page.evaluate(SETTLE)
    yield name
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
