"""The inputs that were reported to fail. They are not in the repository."""

import pytest

from tests.inputs.saved_lists import PLACES
from tests.product import REPOSITORY

REPORTED = REPOSITORY.parent / "shared/data/reported"
pytestmark = pytest.mark.skipif(not REPORTED.is_dir(), reason=f"{REPORTED} is absent")

BOTH = """osm-two-ids wikidata xy-columns wkt-point one-cell-position local-headings excel-1252
excel-utf16 xlsx kml-gpx geojson-crs"""
LISTS = dict.fromkeys(BOTH.split(), PLACES) | {
    "osm-unnamed": {"Rådhuset": PLACES["Rådhuset"]},
    "osm-unnamed-refused": {"Rådhuset": PLACES["Rådhuset"]},
    "total-row": {
        "Town Hall": (59.3275, 18.0543),
        "Old Station": (-33.4378, -70.6504),
        "Market Hall": (41.5632, 2.0089),
    },
}
TAGS = {
    "hemisphere-column": (-33.4378, -70.6504, 90),
    "magnetic-column": (-36.8485, 174.7633, 120.2),
    "exiftool-east": (59.3275, 18.0543, 90),
    "compass-angle-column": (41.5632, 2.0089, 211.7),
    "compass-word": (59.3275, 18.0543, 315),
    "xmp-position": (59.3293, 18.0686, 245.5),
    "xmp-sidecar": (59.3275, 18.0545, None),
    "takeout-json": (59.3251, 18.0711, None),
    "drone-yaw": (59.3275, 18.0543, 247.6),
}


@pytest.mark.parametrize("case", LISTS)
def test_a_list_gives_its_landmarks(viewcone, case):
    viewcone.run("landmarks", "import", *(REPORTED / case).iterdir())
    found = {it["name"]: (it["latitude"], it["longitude"]) for it in viewcone.json("landmarks")}
    assert found == {name: pytest.approx(at, abs=1e-5) for name, at in LISTS[case].items()}


@pytest.mark.parametrize("case", TAGS)
def test_a_photo_gets_its_tags(viewcone, case):
    tables = list((REPORTED / case).glob("*.csv"))
    viewcone.run("ingest", *tables or [REPORTED / case], "--landmark", "Hall")
    *position, heading = TAGS[case]
    for photo in viewcone.json("photos") + (
        [] if tables else viewcone.json("inspect", REPORTED / case)
    ):
        assert [photo["latitude"], photo["longitude"]] == pytest.approx(position, abs=1e-5)
        assert photo["heading"] == pytest.approx(heading, abs=0.05)


def test_a_zip_is_its_folder(viewcone):
    [report] = viewcone.json("ingest", REPORTED / "zip/photos.zip")
    assert (report["added"], report["new_landmarks"]) == (2, ["Station", "Town Hall"])
