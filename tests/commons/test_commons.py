"""From a list of landmarks to reference photos, against a real MediaWiki."""

import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from PIL import Image, ImageDraw

from tests.api.serving import new_view
from tests.commons.wiki import Wiki
from tests.curation.curator import table
from tests.manual.pages import shown, text_of
from viewcone.coordinator.commons import client, files
from viewcone.coordinator.commons.sources import title_of
from viewcone.coordinator.demo.town import plan_town

FIRST, SECOND, THIRD, FOURTH = (building.name for building in plan_town(4))
CONTACT = "--contact", "you@example.org"


def encoded(picture, kind="JPEG"):
    picture.save(file := io.BytesIO(), kind)
    return file.getvalue()


def plan():
    pen = ImageDraw.Draw(page := Image.new("L", (400, 300), 235))
    for inset in (20, 60, 100):
        pen.rectangle((inset, inset, 400 - inset, 300 - inset), outline=0, width=3)
    return page


def blotches():
    noise = np.random.default_rng(0).integers(0, 256, (9, 12, 3), np.uint8)
    return Image.fromarray(noise).resize((400, 300), Image.Resampling.BICUBIC)


@pytest.fixture(scope="module")
def running_wiki(tmp_path_factory, town):
    def photos(name, prefix, count):
        paths = sorted((town / "train" / name).iterdir())[:count]
        return {f"{prefix} {at}.jpg": path.read_bytes() for at, path in enumerate(paths)}

    large = Image.open(town / "train" / THIRD / "03.jpg").resize((1600, 1200))
    odd = {"Plan.jpg": encoded(plan()), "Cake.jpg": encoded(blotches())}
    with Wiki(tmp_path_factory.mktemp("wiki")) as wiki:
        wiki.upload(
            {
                "First": photos(FIRST, "Vue & é", 4) | odd | {"Map.png": encoded(plan(), "PNG")},
                "Second outside": photos(SECOND, "Second", 3),
                "Interior of Second": photos(FOURTH, "Nave", 1),
                "Third": photos(THIRD, "Third", 2) | {"Large.jpg": encoded(large)},
            }
        )
        for title in ("Second outside", "Interior of Second"):
            wiki.write(f"Category:{title}", "[[Category:Second]]")
        wiki.write("Category:Soft", "{{Category redirect|Category:Third}}")
        wiki.write("Category:Hard", "#REDIRECT [[:Category:Third]]")
        wiki.write("File:Renamed.jpg", "#REDIRECT [[File:Third 0.jpg]]")
        wiki.add_item("Q1", P373="First")
        wiki.add_item("Q2", P373="Second")
        wiki.add_item("Q3", P18="Renamed.jpg")
        wiki.add_item("Q4")
        for title, kind in (("Third 0", "camera"), ("Third 1", "object")):
            position = {"lat": 59.3, "lon": 18.1, "type": kind}
            wiki.additions[f"File:{title}.jpg"] = {"coordinates": [position]}
        wiki.additions["File:Second 2.jpg"] = {"extmetadata": []}
        yield wiki


@pytest.fixture
def wiki(running_wiki, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "*")
    running_wiki.requests.clear()
    running_wiki.faults.clear()
    return running_wiki


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr(client, "sleep", (seconds := []).append)
    return seconds


@pytest.fixture
def fetch(viewcone, wiki):
    def run(*landmarks, options=(), status=0):
        if landmarks:
            header = "name", "wikidata", "wikimedia_commons"
            viewcone.run("landmarks", "import", table(Path("list.csv"), header, *landmarks))
        return viewcone.run("commons", "out", *CONTACT, *wiki.options, *options, status=status)

    return run


def rows():
    return list(csv.DictReader(Path("out/photos.csv").read_text("utf-8-sig").splitlines()))


def downloads(wiki):
    return [it for it in wiki.requests if it.startswith("/images/")]


def test_the_readme_leads_from_a_list_to_an_answer(viewcone, wiki, town):
    elements = [
        {"type": "node", "id": at, "lat": it.latitude, "lon": it.longitude, "tags": tags}
        for at, it in enumerate(plan_town(4)[:2], 1)
        for tags in [{"name": it.name, "wikidata": f"Q{at}", "brand:wikidata": "Q3"}]
    ]
    Path("landmarks.json").write_text(json.dumps({"elements": elements}))
    shutil.copy(query := town / "test" / FIRST / new_view(town).name, "query.jpg")
    commands = shown("viewcone", text_of("README", "With no photos of your own"))
    assert commands[:3] == shown("viewcone", text_of("start", "From Wikimedia Commons"))
    for words in commands:
        done = viewcone.run(*words, *wiki.options * (words[0] == "commons"))
    assert query.parent.name in done.stdout
    reference = viewcone.json("recognize", "query.jpg")[0]["reference"]
    assert (reference["author"], reference["licence"]) == ("Test & account", "CC BY-SA 4.0")
    assert "curid=" in reference["source_page"] and reference["showable"]
    # Only the outside is looked for, and a photo that states no licence is left out.
    assert {it["name"]: it["photos"] for it in viewcone.json("landmarks")} == {FIRST: 4, SECOND: 2}


def test_a_curator_overrules_what_is_left_out_and_a_second_run_keeps_that(viewcone, wiki, fetch):
    fetch((FIRST, "Q1", ""), options=("--photos", 3))
    reasons = sorted(row["left_out"].split()[-1] for row in rows() if not row["landmark"])
    assert reasons == ["document", "photos", "view"]
    sheet = Path("out/photos.html").read_text()
    assert sheet.count("Test &amp; account, CC BY-SA 4.0") == 6 == sheet.count("<img")

    corrected = [row | {"landmark": FIRST * ("document" not in row["left_out"])} for row in rows()]
    table(Path("out/photos.csv"), corrected[0], *(row.values() for row in corrected))
    wiki.requests.clear()
    fetch()
    assert not wiki.requests
    fetch(("Renamed", "Q3", ""))
    assert rows()[:6] == corrected and len(rows()) == 7
    viewcone.run("ingest", "out/photos.csv")
    assert {it["name"]: it["photos"] for it in viewcone.json("landmarks")} == {
        FIRST: 5,
        "Renamed": 1,
    }


def test_redirects_are_followed_and_a_shared_photo_is_kept_once(wiki, fetch):
    fetch(("A", "", "Category:Soft"), ("B", "", "https://commons.wikimedia.org/wiki/Category:Hard"))
    assert [row["landmark"] or row["left_out"] for row in rows()] == ["A"] * 3 + [
        "it is kept for A"
    ] * 3
    assert [row["latitude"] for row in rows()].count("59.3") == 2  # the camera's, not the object's
    assert max(Image.open(it).width for it in Path("out").glob("*.jpg")) == 960
    assert len(downloads(wiki)) == 3


def test_every_page_of_a_category_is_read(wiki, fetch, monkeypatch):
    monkeypatch.setattr(files, "PAGE_SIZE", 1)
    fetch(("A", "", "Third"))
    assert len(rows()) == 3 and sum("cmcontinue" in it for it in wiki.requests) == 2


def test_what_is_missing_is_named_and_the_rest_goes_on(wiki, fetch):
    wiki.faults.append(("Large.jpg/", (404,)))
    landmarks = ("A", "", "Category:Gone"), ("B", "Q4", ""), ("C", "Q99", "Third"), ("D", "", "")
    said = fetch(*landmarks, status=1).stderr
    for part in ("no photo in Category:Gone", "B: Wikidata names no", "C: Large.jpg", "1 landmark"):
        assert part in said
    assert [row["landmark"] for row in rows()] == ["C", "C"]


def test_it_waits_as_long_as_it_is_told(wiki, fetch, waits):
    lagging = {"MediaWiki-API-Error": "maxlag", "Retry-After": 5}
    wiki.faults += [("wbget", (429, {"Retry-After": 37})), ("imageinfo", (200, lagging))]
    wiki.faults += [("/images/", (429,))] * 2
    assert "Waiting 37 s" in fetch(("A", "Q3", "")).stderr
    assert waits == [37, 5, 1, 2] and len(rows()) == 1


def test_a_download_that_is_cut_is_never_kept_and_the_next_run_goes_on(wiki, fetch, waits):
    wiki.faults += [("Third_1", "cut")] * (client.ATTEMPTS + 1)
    assert "again later" in fetch(("A", "", "Third"), status=1).stderr
    before = {it.name for it in Path("out").glob("*.jpg")}
    wiki.requests.clear()
    fetch()
    assert len(downloads(wiki)) == 3 - len(before) + 1
    assert [Image.open(Path("out", row["path"])).load() is not None for row in rows()] == [True] * 3


def test_a_thumbnail_that_cannot_be_made_does_not_stop_the_run(wiki, fetch, waits):
    wiki.faults += [("Large.jpg/", (500,))] * client.ATTEMPTS
    # Nor does a title that no page can have.
    assert "A: Large.jpg" in fetch(("A", "", "Category:[x]; category:Third"), status=1).stderr
    assert [row["landmark"] for row in rows()] == ["A", "A"]


def test_namesakes_share_no_photo_and_damaged_files_are_fetched_again(viewcone, wiki, fetch):
    listed = [("Hall", id_, "File:Third 0.jpg") for id_ in "ab"]
    viewcone.run("landmarks", "import", table(Path("list.csv"), ("name", "id", "commons"), *listed))
    fetch()
    assert [row["left_out"] for row in rows()] == ["", "it is kept for Hall"]
    before, photo = rows(), Path("out", rows()[0]["path"])
    for path in (photo, *Path("out/.done").glob("*.json")):
        path.write_bytes(b"")
    fetch()
    assert rows() == before and Image.open(photo).width


@pytest.mark.parametrize(
    "written",
    [
        "Museum of History",
        "category: Museum_of_History ",
        "https://commons.m.wikimedia.org/wiki/Category:Museum_of%20History?uselang=de#Files",
    ],
)
def test_a_category_is_spelt_as_the_api_spells_it(written):
    assert title_of(written) == "Category:Museum of History"


@pytest.mark.parametrize(
    ("said", "author"),
    [
        ({"Artist": 'Unknown<span style="display: none;"><span>a</span>b</span>.'}, "Unknown."),
        ({"Artist": "A", "Attribution": "© A / <b>Archive</b>"}, "© A / Archive"),
        ({"Artist": "&lrm;"}, "Maintenance script"),
    ],
)
def test_the_credit_is_what_the_page_shows(wiki, monkeypatch, said, author):
    credit = {"extmetadata": {name: {"value": it} for name, it in said.items()}}
    monkeypatch.setitem(wiki.additions, "File:Cake.jpg", credit)
    commons = files.Commons(client.WikiClient(CONTACT[1], print), wiki.api)
    [file] = commons.candidates(["File:Cake.jpg"], 1)
    assert file.author == author


def test_mistakes_are_refused_before_any_request(viewcone, wiki, fetch):
    assert "no landmark has a Wikidata id" in fetch(("A", "", ""), status=1).stderr
    assert "e-mail" in fetch(("B", "Q1", ""), options=("--contact", "me"), status=2).stderr
    with FileLock("out/.done/lock"):
        assert "another command" in fetch(status=1).stderr
    assert not wiki.requests


def test_a_source_page_must_be_a_web_address(viewcone, town, tmp_path):
    listed = ("path", "landmark", "source_page"), (new_view(town), "Hall", "javascript:alert(1)")
    assert "http" in viewcone.run("ingest", table(tmp_path / "t.csv", *listed), status=1).stderr
