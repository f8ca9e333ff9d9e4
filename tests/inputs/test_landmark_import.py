import csv
import json

import pytest

from tests.inputs.saved_lists import AS_SAVED, features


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
