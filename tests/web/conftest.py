import pytest
from playwright.sync_api import expect, sync_playwright

from tests.product import PATIENCE_S
from tests.servers import require

PATIENCE_MS = 500 * PATIENCE_S
SCREENS = {
    "phone": {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True},
    "desktop": {"viewport": {"width": 1280, "height": 800}},
}


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a client's link. No page may throw, break its own policy or call another host."""
    faults, contexts = [], []

    def open_page(client, screen, **options):
        contexts.append(browser.new_context(**SCREENS[screen], **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        own = client.address, f"blob:{client.address}"
        page.on("pageerror", faults.append)
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        page.goto(f"{client.address}/#key={client.key}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
