"""What any screen says of errors, outages and other people's changes."""

import re

from playwright.sync_api import expect

from tests.product import REPOSITORY
from tests.web.driving import (
    call_module,
    finish,
    go,
    new_landmark,
    photos_of,
    press,
    see,
)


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
