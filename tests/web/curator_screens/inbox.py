"""The inbox and the field report."""

import re

from playwright.sync_api import expect

from tests.web.driving import (
    double_click,
    go,
    press,
    see,
)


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
