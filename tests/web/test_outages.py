"""The main mechanisms, on the embedded server and on Redis and MinIO. Both start empty."""

import shutil
from contextlib import ExitStack

import psutil
import pytest
from playwright.sync_api import expect

from tests.api.serving import Served, new_view
from tests.product import Viewcone, Worker, frozen, kill_tree
from tests.servers import MinioServer, RedisServer, free_port
from tests.web.driving import (
    choose,
    double_click,
    drop,
    finish,
    fresh,
    go,
    new_landmark,
    pick,
    press,
    see,
    speck,
)


@pytest.fixture(scope="module", params=["embedded", "cluster"])
def served(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    # With no weights at hand, a training goes without them and says so.
    variables = {"VIEWCONE_PROCESSES": "1", "HF_HOME": str(folder), "HF_HUB_OFFLINE": "1"}
    with ExitStack() as stack:
        viewcone, worker = Viewcone.embedded(folder / "store", **variables), None
        if request.param == "cluster":
            servers = (stack.enter_context(kind(folder)) for kind in (RedisServer, MinioServer))
            viewcone = Viewcone.on_servers(*servers, VIEWCONE_CACHE=str(folder), **variables)
        server = stack.enter_context(Served(viewcone, folder, "--port", free_port()))
        if request.param == "cluster":
            worker = stack.enter_context(Worker(viewcone, folder, "--queues", "ingest"))
        server.workers = lambda: (
            psutil.Process((worker or server).process.pid).children(True)
            + ([worker.process] if worker else [])
        )
        yield server


def test_a_dropped_folder_is_corrected_and_goes_in(visit, served, town, tmp_path):
    first, second = sorted((town / "train").iterdir())[:2]
    shutil.copytree(first, tmp_path / "photos" / first.name)
    shutil.copytree(second, tmp_path / "photos" / "day 2")
    for name in ("broken.jpg", "raw.NEF"):
        (tmp_path / "photos" / first.name / name).write_text("words")
    page = visit(served.admin, at="landmarks")
    see(page, "No landmarks yet")
    assert served.admin.key not in page.url
    held = []
    page.route("**/v1/photos", held.append, times=1)
    drop(page, tmp_path / "photos")
    see(page, "1 raw file will be skipped")
    page.get_by_role("textbox", name="day 2").fill(second.name)
    finish(page, "Add")
    press(page, "Models", "link")
    see(page, "Uploading")
    press(page, "Landmarks", "link")
    see(page, "The first photos are on their way")
    held[0].continue_()
    expect(page.get_by_role("dialog", name="Added 10 photos")).to_contain_text("broken.jpg")
    finish(page, "Close")
    expect(page.locator(".tile strong")).to_have_text([first.name, second.name])
    expect(page.locator(".tile img, .plan circle")).to_have_count(4)
    if served.viewcone.settings.broker is None:
        press(page, "Train")
        see(page, "Published a model of 2 landmarks. This training goes without learned features")
        expect(page.locator("#toasts")).not_to_contain_text("viewcone train")
        press(page, "Recognise", "link")
        choose(page, "Pick a photo", new_view(town))
        expect(page.locator(".outcome h1")).to_have_text(first.name)


def test_two_curators_do_not_undo_each_other(visit, served):
    landmark = new_landmark(served.admin, "Mill", showable="true")
    path = f"/v1/landmarks/{landmark['id']}"
    ann, ben = (visit(served.admin, at=f"landmarks/{landmark['id']}") for _ in range(2))
    for page in (ann, ben):
        press(page, "Edit")
    ann.get_by_label("Name", exact=True).fill("Old Mill")
    finish(ann, "Save")
    ben.get_by_label("Position").fill("59.3297,")
    ben.get_by_label("Text of description").fill("It grinds.")
    press(ben, "Save")
    see(ben, "was given without a longitude")
    assert served.admin.call("GET", path)["fields"] == {}
    ben.get_by_label("Position").fill("59,3297 18,0686")
    finish(ben, "Save")
    now = served.admin.call("GET", path)
    assert (now["name"], now["longitude"]) == ("Old Mill", 18.0686)
    see(ann, "It grinds.")

    for page, name in ((ann, "Water Mill"), (ben, "Wind Mill")):
        press(page, "Edit")
        page.get_by_label("Name", exact=True).fill(name)
    finish(ann, "Save")
    press(ben, "Save")
    see(ben, "Someone has just changed the name to “Water Mill”")
    assert served.admin.call("GET", path)["name"] == "Water Mill"
    finish(ben, "Save")
    expect(ann.get_by_role("heading", level=1)).to_have_text("Wind Mill")

    for page in (ann, ben):
        press(page, "0.jpg Apps may show it")
    press(ann, "Apps may show it", "checkbox")
    finish(ann, "Save")
    ben.get_by_label("Author", exact=True).fill("Ben")
    finish(ben, "Save")
    photo = served.admin.call("GET", "/v1/photos", params={"landmark": now["id"]})["items"][0]
    assert (photo["author"], photo["showable"]) == ("Ben", False)


def test_a_double_click_removes_or_merges_once_and_undo_brings_it_back(visit, served):
    admin = served.admin
    gate, tower = new_landmark(admin, "Gate", 3), new_landmark(admin, "Tower")
    page, before = visit(admin, at=f"landmarks/{gate['id']}"), admin.call("GET", "/v1/photos")

    def once_then_undo(verb, summary):
        made = admin.call("GET", "/v1/changes")["total"]
        double_click(page, verb)
        see(page, summary)
        expect(page.get_by_role("dialog")).to_have_count(0)
        double_click(page, "Undo")
        expect(page.locator(".toast").last).to_have_text("Undone.")
        assert admin.call("GET", "/v1/changes")["total"] == made + 1
        assert admin.call("GET", "/v1/overview")["photos"] == before["total"]
        go(page, f"landmarks/{gate['id']}")
        see(page, "3 photos")

    press(page, "Select 1.jpg", "checkbox")
    page.get_by_role("group", name="Selection").get_by_role("button", name="Remove").dblclick()
    once_then_undo("Remove", "Removed 1 photo of Gate")
    double_click(page, "Remove")
    expect(page.get_by_role("dialog")).to_contain_text("undo this for 7 days")
    once_then_undo("Remove", "Removed Gate and its 3 photos")
    double_click(page, "Merge")
    expect(page.get_by_role("radio", name="Tower")).to_be_visible()
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)
    pick(page, "Tower")
    once_then_undo("Merge", "Merged Gate into Tower")
    assert admin.call("GET", f"/v1/landmarks/{tower['id']}") == tower


def test_a_job_is_followed_through_a_cut_network_and_a_restart(visit, served):
    landmark = new_landmark(served.admin, "Quay")
    if served.viewcone.settings.broker is None:
        # The server then has a process for jobs, and as yet none of those that read uploads.
        kill_tree(served.process)
        served.__enter__().admin.run("/v1/models", json={"deep": False})
    page = visit(served.admin, at=f"landmarks/{landmark['id']}")
    with frozen(*served.workers()):
        choose(page, "Add photos", [fresh(speck(), f"{name}.jpg") for name in "abc"])
        page.context.set_offline(True)
        finish(page, "Add")
        see(page, "The server cannot be reached")
        page.context.set_offline(False)
        press(page, "Activity", "link")
        job = page.get_by_role("listitem").filter(has_text="3 files for Quay")
        expect(job).to_contain_text("Running")
        served.admin.call("POST", "/v1/audit", 202)
        newest = page.get_by_role("listitem").first
        expect(newest).to_contain_text("Audit")
        double_click(page, "Cancel")
        expect(newest).to_contain_text("Cancelled")
        page.context.set_offline(True)
        see(page, "The server cannot be reached")
        page.context.set_offline(False)
        expect(page.get_by_role("alert")).to_have_count(0)
        kill_tree(served.process)
        see(page, "The server cannot be reached")
    served.__enter__()
    see(page, "Added 3 photos")
    expect(job).to_contain_text("Done")
    double_click(page, "Undo")
    expect(job).to_contain_text("Undone")
    assert served.admin.call("GET", f"/v1/landmarks/{landmark['id']}")["photos"] == 2
    expect(newest).to_contain_text("Cancelled")
    expect(page.get_by_text("cannot be reached")).to_have_count(0)
