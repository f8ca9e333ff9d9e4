"""Keys, their links, and what a scoped key is shown."""

from playwright.sync_api import expect

from tests.api.serving import Client
from tests.web.driving import (
    control,
    double_click,
    finish,
    go,
    press,
    see,
)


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
