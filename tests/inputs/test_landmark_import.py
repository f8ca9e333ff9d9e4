import csv
import json
from pathlib import Path

import pytest

from tests.inputs.saved_lists import AS_SAVED, features
from tests.product import Viewcone
from tests.web.driving import speck
from viewcone.coordinator.inputs.landmark_table import parse_landmarks
from viewcone.coordinator.inputs.notes import TableOptions
from viewcone.coordinator.inputs.photo_table import parse_photo_table
from viewcone.coordinator.inputs.plausibility import outside_grid


def landmarks(viewcone):
    return {landmark["name"]: landmark for landmark in viewcone.json("landmarks")}


def edit_csv(path, edits):
    with path.open(encoding="utf-8-sig") as file:
        rows = [row | edits.get(row["name"], {}) for row in csv.DictReader(file)]
    with path.open("w", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def edit_geojson(path, edits):
    collection = json.loads(path.read_bytes())
    for feature in collection["features"]:
        edit = dict(edits.get(feature["properties"]["name"], {}))
        if "latitude" in edit:
            point = [edit.pop("longitude"), edit.pop("latitude")]
            feature["geometry"] = {"type": "Point", "coordinates": point} if point[0] else None
        feature["properties"] |= edit
    path.write_text(json.dumps(collection))


@pytest.mark.parametrize(("name", "edit"), [("a.csv", edit_csv), ("a.geojson", edit_geojson)])
def test_an_edited_export_changes_what_was_edited_and_no_more(trained, tmp_path, name, edit):
    first, second, third, fourth = landmarks(trained)
    trained.run("landmarks", "describe", first, "built=1900", "note=old")
    trained.run("landmarks", "place", second, "--lat", 47, "--lon", -14)
    before = landmarks(trained)
    trained.run("landmarks", "export", path := tmp_path / name)
    assert trained.json("landmarks", "import", path)[0]["unchanged"] == 4
    # Its estimate moves while the list is out, and a spreadsheet rounds the old one.
    trained.run("photos", "remove", trained.json("photos", "--landmark", third)[0]["id"])
    rounded = {it: round(before[third][it], 5) for it in ("latitude", "longitude")}
    edits = {
        first: {"name": "Renamed", "note": ""},
        second: {"latitude": "", "longitude": ""},
        third: rounded,
        fourth: {"latitude": 47.5, "longitude": -14.5},
    }
    edit(path, edits)

    lines = trained.run("landmarks", "import", path, "--dry-run").stdout.splitlines()
    assert lines[0] == f"~ Renamed: name '{first}' → 'Renamed'; field:note 'old' → none"
    assert len(lines) == 4 and first in landmarks(trained)
    [report] = trained.json("landmarks", "import", path)
    assert (report["added"], report["updated"], len(report["changes"])) == (0, 3, 3)
    after = landmarks(trained)
    assert (after["Renamed"]["id"], after["Renamed"]["own_id"]) == (before[first]["id"], None)
    assert after["Renamed"]["fields"] == {"built": "1900"}
    placed = [
        after[it]["placed_by"] == before[second]["placed_by"] for it in (second, third, fourth)
    ]
    assert placed == [False, False, True]

    edit(path, {"Renamed": {"name": second}})
    assert "already a landmark" in trained.run("landmarks", "import", path, status=1).stderr


def test_a_dry_run_makes_no_store_and_says_what_it_read(viewcone, tmp_path):
    (path := tmp_path / "list.csv").write_bytes(AS_SAVED["German"])
    done = viewcone.run("landmarks", "import", path, "--dry-run")
    assert "+ Rådhuset at 59.3304, 18.0432" in done.stdout and not (tmp_path / "store").exists()
    assert "latitude from 'Breitengrad'" in done.stderr and "1252" in done.stderr


def test_an_unnamed_feature_is_reported_and_the_rest_go_in(viewcone, tmp_path):
    tags = [{"name": "Hall"}, {"building": "yes"}]
    (path := tmp_path / "map.json").write_bytes(
        features(lambda _, n: {"@id": f"way/{n}", **tags[n]})
    )
    assert (
        "feature 2: no landmark has the id 'way/1'"
        in viewcone.run("landmarks", "import", path).stderr
    )
    assert list(landmarks(viewcone)) == ["Hall"]


def test_a_position_outside_its_grid_is_warned_of():
    data, swapped = b"name;X;Y\nHall;6580680.6;1628025.6", {"latitude": "X", "longitude": "Y"}
    warnings = parse_landmarks(data, TableOptions(crs="EPSG:3021")).notes.warnings
    assert "km from the area of 'EPSG:3021'" in warnings[0]
    listed = parse_landmarks(data, TableOptions(swapped, "EPSG:3021"))
    assert listed.rows[0].position == pytest.approx((59.3275, 18.0543), abs=1e-4)
    assert not listed.notes.warnings
    across_the_date_line = [("West", (-17.0, 178.0)), ("East", (-17.0, -179.0))]
    assert not outside_grid(across_the_date_line, "EPSG:3460")
    photos = data.replace(b"name", b"path").replace(b"Hall", __file__.encode())
    found = parse_photo_table(photos, Path, "Hall", TableOptions(crs="EPSG:3021"))
    assert "km from the area" in found.notes[-1] and Path(__file__).name not in found.notes[-1]


@pytest.fixture
def located(tmp_path):
    """A table with one photo of Hall."""
    (tmp_path / "1.jpg").write_bytes(speck())
    (path := tmp_path / "photos.csv").write_text("path,landmark,lat,lon\n1.jpg,Hall,59.33,18.06")
    return path


def test_a_position_far_from_its_photos_is_warned_of_whichever_came_first(viewcone, located):
    def imported(position):
        (path := located.with_name("list.csv")).write_text(f"name,lat,lon\nHall,{position}")
        return viewcone.run("landmarks", "import", path).stderr

    warning = "km from its own photos, at 59.33, 18.06"
    assert "km from" not in imported("18.06,59.33")
    assert warning in viewcone.run("ingest", located).stderr
    assert "km from" not in imported("59.34,18.07")
    assert warning in imported("18.07,59.34")


@pytest.mark.parametrize("name", ["a.csv", "a.geojson"])
def test_an_estimate_stays_one_in_another_store(viewcone, located, tmp_path, name):
    viewcone.run("ingest", located)
    viewcone.run("landmarks", "export", tmp_path / name)
    other = Viewcone.embedded(tmp_path / "other")
    other.run("landmarks", "import", tmp_path / name)
    here, there = (landmarks(it)["Hall"] for it in (viewcone, other))
    assert (there["placed_by"], there["latitude"]) == ("photos", here["latitude"])
    located.write_text(located.read_text().replace("59.33", "59.5"))
    other.run("ingest", located)
    assert landmarks(other)["Hall"]["latitude"] == pytest.approx(59.5, abs=0.01)


def test_a_name_that_the_locale_lacks_is_printed_with_escapes(viewcone, tmp_path):
    (path := tmp_path / "list.csv").write_bytes(AS_SAVED["X and Y"])
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = Viewcone(viewcone.variables | plain).run("landmarks", "import", path, "--dry-run")
    assert "+ R\\xe5dhuset" in done.stdout
