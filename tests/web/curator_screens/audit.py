"""The audit's screen."""

from playwright.sync_api import expect

from tests.web.driving import (
    double_click,
    go,
    press,
    see,
)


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
