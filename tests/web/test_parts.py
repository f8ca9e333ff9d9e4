"""A curator draws a part, and a visitor taps it."""

from playwright.sync_api import expect

from tests.api.serving import serving_a_copy
from tests.api.test_regions import path_of
from tests.web.driving import choose, finish, go, press, see


def test_a_drawn_part_is_labelled_on_a_visitors_photo(trained_once, visit, town, tmp_path):
    photo = min(town.glob("train/[!_]*/*.jpg"))
    with serving_a_copy(trained_once, tmp_path) as server:
        page = visit(server.admin, at=path_of(photo).removeprefix("/v1/"))
        box = page.locator(".drawable").bounding_box()
        spots = [(box["x"] + it * box["width"], box["y"] + it * box["height"]) for it in (0.4, 0.6)]
        page.mouse.move(*spots[0])
        page.mouse.down()
        page.mouse.move(*spots[1])
        page.mouse.up()
        page.get_by_label("Name").fill("<i>Portal</i>")
        page.get_by_label("Description").fill("Carved in oak.")
        finish(page, "Add")
        expect(page.locator(".drawing text")).to_have_text("<i>Portal</i>")

        for corner in (spots[0], spots[1], (spots[0][0], spots[1][1])):
            page.mouse.click(*corner)
        press(page, "Finish")
        page.get_by_label("It is").select_option("blur")
        finish(page, "Add")
        expect(page.locator(".drawing .blur")).to_have_count(1)
        press(page, "Remove")
        expect(page.locator(".drawing polygon.part")).to_have_count(0)
        expect(page.get_by_role("button", name="Undo")).to_have_count(3)
        page.keyboard.press("u")
        expect(page.locator(".drawing polygon.part")).to_have_count(1)
        go(page, "coverage")
        see(page, "No photo is from the")

        phone = visit(server.admin.new_app(), "phone")
        choose(phone, "Pick a photo", photo)
        phone.locator(".outline .part polygon").tap()
        expect(phone.get_by_role("dialog")).to_contain_text("Carved in oak.")
