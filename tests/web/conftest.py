import pytest
from playwright.sync_api import expect, sync_playwright

from tests.servers import require
from tests.web.driving import PATIENCE_MS, SIZES

pytest.register_assert_rewrite("tests.web.curator_screens")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a client's link. No page may throw, break its own policy or call another host."""
    faults, contexts = [], []

    def open_page(client, size="desktop", at=None, prepare=lambda page: None, **options):
        contexts.append(context := browser.new_context(**SIZES[size], **options))
        context.set_default_timeout(PATIENCE_MS)
        own = client.address, f"blob:{client.address}"
        context.on("weberror", lambda thrown: faults.append(thrown.error))
        context.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        context.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        prepare(page := context.new_page())
        page.goto(f"{client.address}/#key={client.key}")
        if at:
            page.goto(f"{client.address}/#/{at}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
