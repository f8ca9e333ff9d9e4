"""The screens of the models and the check set."""

from playwright.sync_api import expect

from tests.web.driving import (
    double_click,
    go,
    photos_of,
    press,
    see,
)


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
