"""Using the page as people do."""

import os
from io import BytesIO

from PIL import Image
from playwright.sync_api import expect

PATIENCE_MS = 60_000
TOUCH = {"is_mobile": True, "has_touch": True}
SIZES = {
    "phone": {"viewport": {"width": 390, "height": 780}, **TOUCH},
    "landscape": {"viewport": {"width": 780, "height": 360}, **TOUCH},
    "desktop": {"viewport": {"width": 1280, "height": 800}},
}


def control(page, name, role="button"):
    """In the dialog, if one is open."""
    scope = page.locator("dialog[open], body:not(:has(dialog[open]))")
    return scope.get_by_role(role, name=name, exact=True).first


def press(page, name, role="button"):
    """By keyboard, so that whatever a test does is known to need no pointer."""
    found = control(page, name, role)
    expect(found).not_to_have_attribute("aria-busy", "true")
    expect(found).to_have_js_property("tabIndex", 0)
    found.press("Space" if role in ("checkbox", "radio") else "Enter")


def double_click(page, name):
    """Slowly, so that the second click lands on whatever the first has put there."""
    found = control(page, name)
    found.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(150)


def finish(page, verb):
    press(page, verb)
    expect(page.get_by_role("dialog")).to_have_count(0)


def go(page, screen):
    page.evaluate("screen => { location.hash = '#/' + screen }", screen)


def call_module(page, module, function, *arguments):
    script = "async ([path, name, given]) => (await import(`./page/${path}.js`))[name](...given)"
    return page.evaluate(script, [module, function, arguments])


def see(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def choose(page, button, files):
    expect(control(page, button)).to_be_visible()
    with page.expect_file_chooser() as asked:
        press(page, button)
    asked.value.set_files(files)


def pick(page, landmark):
    page.get_by_role("dialog").get_by_role("searchbox").fill(landmark)
    page.get_by_role("radio", name=landmark).first.press("Space")


def drop(page, path):
    drag = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 300, "data": drag})


def fresh(data, name="image.jpg"):
    """A file made this moment, as a camera's is."""
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def saved(picture, kind="JPEG", **options):
    picture.save(data := BytesIO(), kind, **options)
    return data.getvalue()


def speck():
    """A photo unlike any other, which costs next to nothing to ingest."""
    return saved(Image.frombytes("L", (64, 64), os.urandom(64 * 64)))


def new_landmark(admin, name, photos=2, **fields):
    files = [("photos", (f"{number}.jpg", speck())) for number in range(photos)]
    admin.run("/v1/photos", files=files, data={"landmark": name, **fields})
    return admin.call("GET", f"/v1/landmarks/{name}")


def send_feedback(app, photo, **fields):
    answer = app.recognize(photo)
    files = {"photo": (photo.name, photo.read_bytes())}
    app.call("POST", f"/v1/answers/{answer['id']}/feedback", files=files, data=fields)


def photos_of(admin, landmark):
    found = admin.call("GET", "/v1/photos", params={"landmark": landmark})["items"]
    return [photo["id"] for photo in found]
