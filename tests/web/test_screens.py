"""Every screen, in a catalogue of 1,000 landmarks with 5,000 photos in one of them."""

import os
from itertools import chain

import pytest
from playwright.sync_api import expect

from tests.api.serving import serving_a_copy
from tests.product import REPOSITORY
from tests.web.driving import finish, go, pick, press, see
from tests.web.tour import curators_screens, furnish, visitors_screens
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.records import Details, Photo

AXE = REPOSITORY / "node_modules" / "axe-core" / "axe.min.js"
SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter((it) => ["serious", "critical"].includes(it.impact))
    .map((it) => `${it.id}: ${it.nodes[0].html}`)"""
# A link within a line of text is exempt, as in WCAG. So are the plan's, which repeat the list's.
SMALL = """() => [...document.querySelectorAll("a, button, input, select, textarea, summary, .pin")]
    .map((it) => it.closest("label") ?? it)
    .filter((it) => it.checkVisibility() && !it.matches("p a, dd a, h1 a, .plan a"))
    .filter((it) => ["width", "height"].some((side) => it.getBoundingClientRect()[side] < 44))
    .map((it) => it.outerHTML)"""
LOADED = """() => {
    const calls = performance.getEntriesByType("resource").filter((it) => it.name.includes("/v1/"));
    performance.clearResourceTimings();
    const lists = calls.filter((it) => !/thumbnail|overview|jobs[/]/.test(it.name));
    return {
        requests: lists.length,
        bytes: lists.reduce((sum, it) => sum + it.decodedBodySize, 0),
        pictures: calls.filter((it) => it.name.includes("thumbnail")).length,
        elements: document.querySelectorAll("*").length,
    };
}"""
BOUNDS = {"requests": 10, "bytes": 60_000, "pictures": 60, "elements": 1000}


@pytest.fixture(scope="module")
def admin(trained_once, town, tmp_path_factory):
    def grow(draft):
        halls = [LandmarkDirectory(draft).add(f"Hall {number}", None) for number in range(1000)]
        for number in range(5000):
            id_ = f"{number:032x}"
            draft.photos[id_] = Photo(id_, f"Façade {number}.jpg", Details(halls[2].id), "test")

    with serving_a_copy(trained_once, tmp_path_factory.mktemp("page")) as server:
        furnish(server.admin, town)
        edit_catalogue(server.viewcone.store(), grow)
        yield server.admin


@pytest.mark.parametrize(("size", "scheme"), [("phone", "dark"), ("desktop", "light")])
def test_every_screen_is_accessible_and_loads_little(visit, admin, town, size, scheme):
    if not (AXE.exists() or os.environ.get("CI")):
        pytest.skip("axe-core is not installed: see `make test`")
    place = {"latitude": 47, "longitude": -14}
    options = {"color_scheme": scheme, "permissions": ["geolocation"], "geolocation": place}
    visitor, curator = (visit(client, size, **options) for client in (admin.new_app(), admin))
    faults = {}
    for page in (visitor, curator):
        page.evaluate(AXE.read_text())
    for page, screen in chain(
        ((visitor, it) for it in visitors_screens(visitor, town)),
        ((curator, it) for it in curators_screens(curator, admin, town, ["landmarks/Hall 2"])),
    ):
        loaded = page.evaluate(LOADED)
        found = [f"{loaded[what]} {what}" for what in BOUNDS if loaded[what] > BOUNDS[what]]
        found += page.evaluate(SERIOUS) + (page.evaluate(SMALL) if size == "phone" else [])
        if page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]:
            found.append("too wide")
        faults |= {screen: found} if found else {}
    assert faults == {}


def test_long_lists_are_searched_sorted_and_keep_their_place(visit, admin):
    page = visit(admin, at="landmarks")
    names = page.locator(".tile strong")
    page.get_by_role("searchbox").fill("10 hall")
    expect(names).to_have_text(["Hall 10", *(f"Hall {number}" for number in range(100, 110))])
    page.get_by_role("searchbox").fill("hall")
    see(page, "1–48 of 1,00")
    press(page, "Next", "link")
    see(page, "49–96 of 1,00")
    page.locator(".tile").nth(40).click()
    see(page, "No photos yet")
    page.go_back()
    expect(page.locator(".tile").nth(40)).to_be_in_viewport()
    expect(page.get_by_role("searchbox")).to_have_value("hall")

    page.get_by_label("Sort by").select_option("Most photos")
    expect(names.first).to_have_text("Hall 2")
    page.locator(".tile").first.click()
    press(page, "Façade 40.jpg")
    page.get_by_label("Author", exact=True).fill("Archive")
    finish(page, "Save")
    expect(page.get_by_role("button", name="Façade 40.jpg")).to_be_in_viewport()
    expect(page.get_by_role("button", name="Façade 40.jpg")).to_be_focused()
    page.get_by_label("Select Façade 3.jpg").click()
    page.get_by_label("Select Façade 9.jpg").click(modifiers=["Shift"])
    see(page, "7 selected")
    page.get_by_role("searchbox").fill("49 facade")
    press(page, "Select all 111")
    press(page, "Move")
    pick(page, "Hall 999")
    finish(page, "Move")
    see(page, "Moved 111 photos to Hall 999")
    go(page, "landmarks/Hall 999?sort=newest")
    expect(page.locator(".tile").first).to_contain_text("Façade 4999.jpg")
