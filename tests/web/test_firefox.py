"""One visitor's flow and one curator's in Debian's Firefox."""

import pytest
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.support.wait import WebDriverWait

from tests.api.serving import new_view, serving_a_copy
from tests.servers import require
from tests.web.driving import PATIENCE_MS, speck


@pytest.fixture
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = require("firefox-esr")
    options.add_argument("-headless")
    service = webdriver.FirefoxService(require("geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1280, 900)
        yield driver


def test_a_visitor_sends_a_photo_and_a_curator_files_it(firefox, trained_once, town, tmp_path):
    def do(xpath, action=lambda element: None):
        waiting = WebDriverWait(firefox, PATIENCE_MS / 1000, 0.1, [WebDriverException])
        waiting.until(lambda it: [action(it.find_element("xpath", xpath))], xpath)

    def click(*labels):
        for label in labels:
            control = "*[self::button or self::a or self::label][not(@aria-busy='true')]"
            do(f"(//{control}[contains(., '{label}')])[last()]", lambda it: it.click())

    def see(text):
        do(f"//*[self::p or self::h1 or self::h2][contains(., '{text}')]")

    def give(path):
        do("(//input[@accept])[last()]", lambda it: it.send_keys(str(path)))

    view, odd = new_view(town), tmp_path / "odd.jpg"
    odd.write_bytes(speck())
    with serving_a_copy(trained_once, tmp_path) as server:
        firefox.get(f"{server.address}/#key={server.admin.new_app().key}")
        give(view)
        see(view.parent.name)
        do("//*[name()='polygon']")
        click("Yes", "Send the photo")
        see("was sent to the curators")

        firefox.get(f"{server.address}/#key={server.admin.key}")
        click("Review", "Reject", "Undo", f"Add to {view.parent.name}")
        see(f"Added 1 photo to {view.parent.name}")
        click("Landmarks", "Label a pile")
        see("Drop unsorted photos here")
        give(odd)
        click("Select all", "Choose or name")
        do("//dialog//input[@type='search']", lambda it: it.send_keys("Folly"))
        click("a new landmark", "Add")
        see("Added 1 photo to Folly")
        assert server.admin.call("GET", "/v1/overview")["photos"] == 22
