"""Labelling a pile."""

from PIL import Image
from playwright.sync_api import expect

from tests.web.driving import (
    choose,
    double_click,
    finish,
    fresh,
    new_landmark,
    photos_of,
    pick,
    press,
    saved,
    see,
    speck,
)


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
