import shutil
import unicodedata

from viewcone.coordinator.demo.town import photograph, plan_town
from viewcone.shared.store import keys


def test_a_second_ingest_extracts_nothing(trained, town):
    before = list(trained.store().backend.entries(keys.PER_PHOTO))
    [report] = trained.json("ingest", town / "train")
    assert (report["added"], report["already_in"]) == (0, 20)
    assert list(trained.store().backend.entries(keys.PER_PHOTO)) == before
    assert trained.json("jobs")[0]["stages"] == {}


def test_a_messy_folder_goes_in_as_far_as_it_can(viewcone, tmp_path):
    views = (photograph(plan_town(1)[0], view, (160, 120)) for view in range(9))
    twice = next(views)
    files = {
        "Café/a.JPG": next(views),
        unicodedata.normalize("NFD", "Café/trip/b.jpg"): next(views),
        "Café/cut.jpg": next(views)[:900],
        "Café/empty.jpg": b"",
        "Café/.DS_Store": b"junk",
        "Café/twice.jpg": twice,
        "[red]=1+1\x1b[2J/twice.jpg": twice,
        "[red]=1+1\x1b[2J/c.jpg": next(views),
        "_unknown/d.jpg": next(views),
    }
    for name, data in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(data)

    done = viewcone.run("ingest", tmp_path / "in", status=1)
    assert done.stdout == "Added 4 photos and 2 landmarks; 1 passed over as not photos; 4 failed.\n"
    assert "Café/empty.jpg: the file is empty" in done.stderr
    assert "Café/cut.jpg: " in done.stderr
    assert done.stderr.count("twice.jpg: the same photo is filed under") == 2
    listing = viewcone.run("landmarks").stdout
    assert "[red]=1+1\\x1b[2J" in listing
    assert "\x1b" not in listing + done.stderr
    assert [landmark["photos"] for landmark in viewcone.json("landmarks")] == [1, 2]
    assert len(viewcone.json("photos", "--landmark", "_unknown")) == 1


def test_a_table_beats_exif_and_a_corrected_one_updates(viewcone, town, tmp_path):
    shutil.copy(next((town / "train").rglob("*.jpg")), tmp_path / "a.jpg")
    table = tmp_path / "photos.csv"
    table.write_text("\ufeffPath;Landmark;Lat;Lng\r\n.\\a.jpg;Gate;51,5;0\r\n", "utf-8")
    viewcone.run("ingest", table)
    [photo] = viewcone.json("photos")
    assert (photo["landmark"], photo["latitude"], photo["longitude"]) == ("Gate", 51.5, 0)

    table.write_text("path,landmark,lat,lon\na.jpg,Arch,52.5,1\n")
    assert viewcone.json("ingest", table)[0]["updated"] == 1
    table.write_text("path,landmark,lat,lon\na.jpg,Gate,1,1\na.jpg,Gate,91,1\n")
    assert "row 3: latitude 91" in viewcone.run("ingest", table, status=1).stderr
    [photo] = viewcone.json("photos")
    assert (photo["landmark"], photo["latitude"]) == ("Arch", 52.5)


def test_what_cannot_start_says_why(viewcone, town, tmp_path):
    photo = next((town / "train").rglob("*.jpg"))
    (tmp_path / "nothing").mkdir()
    viewcone.store()
    for arguments, status, cause in [
        (["ingest", photo.parent], 1, "FOLDER/<landmark>/<photos>"),
        (["ingest", tmp_path / "nothing"], 1, "there are no photos in"),
        (["train"], 1, "run `viewcone ingest` first"),
        (["recognize", photo], 1, "run `viewcone train`"),
        (["recognize", photo, "--lat", 50], 2, "latitude 50 was given without a longitude"),
        (["recognize", photo, "--lat", 95, "--lon", 0], 2, "latitude 95"),
        (["jobs", "show", "nothing"], 1, "there is no job 'nothing'"),
        (["worker"], 1, "needs VIEWCONE_BROKER"),
    ]:
        assert cause in viewcone.run(*arguments, status=status).stderr
