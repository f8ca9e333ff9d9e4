import json
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from viewcone.coordinator.inputs.landmark_export import landmarks_as_csv, landmarks_as_geojson
from viewcone.coordinator.inputs.landmark_table import parse_landmarks
from viewcone.coordinator.inputs.map_files import formats
from viewcone.coordinator.inputs.map_files.features import MapFeature, MapFile
from viewcone.coordinator.inputs.spreadsheet import csv_bytes
from viewcone.shared.catalogue.landmark_import import LandmarkRow
from viewcone.shared.errors import BadInputError
from viewcone.shared.names import clean_name

WRITERS = [landmarks_as_csv, landmarks_as_geojson]
AWKWARD = [
    LandmarkRow("=1+1", "-7", (-33.86, -1e-05), {"phone": "+44 1865", "=note": "'=quoted"}),
    LandmarkRow(
        'Hall, "Old"; 台北', None, None, {"name": "other", "title": "Two\nlines", "lat": "x"}
    ),
    LandmarkRow("'t Zand", "007", (51.48, 0.0), {"field:id": "@home"}),
    LandmarkRow(None, "Q42"),
]


def collection(*features, **members):
    return json.dumps({"type": "FeatureCollection", "features": features, **members}).encode()


def feature(coordinates, kind="Point", **properties):
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "geometry": geometry, "properties": properties}


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("rows", [AWKWARD, []])
def test_an_export_reads_back_the_same(write, rows):
    assert parse_landmarks(write(rows)).rows == rows


names = st.text("ab1'\"=+-@,;|\\ é台", min_size=1, max_size=6).filter(str.strip).map(clean_name)
positions = st.tuples(st.floats(-90, 90), st.floats(-180, 180)).filter(any)
landmarks = st.builds(
    LandmarkRow, names, names, st.none() | positions, st.dictionaries(names, names, max_size=3)
)


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(landmarks, max_size=4, unique_by=lambda row: row.own_id), st.sampled_from(WRITERS))
def test_any_export_reads_back_the_same(rows, write):
    assert parse_landmarks(write(rows)).rows == rows


def test_a_spreadsheet_gets_formulas_as_text_and_numbers_as_numbers():
    row = ["=1+1", "+a", "-2+3", "@b", "\t=c", -1.5, np.float64(-0.5), "-2.5", None, "é\udce9"]
    written = "\ufeff'=h\r\n'=1+1,'+a,'-2+3,'@b,'\t=c,-1.5,-0.5,-2.5,,é\\udce9\r\n"
    assert csv_bytes(["=h"], [row]) == written.encode()


def test_other_columns_are_free_fields():
    table = "Landmark;;\nName;Opening hours;\nHall;9–17;\nTower;;\n"
    assert parse_landmarks(table.encode()).rows == [
        LandmarkRow("Hall", fields={"Opening hours": "9–17"}),
        LandmarkRow("Tower"),
    ]


def test_a_shared_name_needs_ids():
    assert len(parse_landmarks(b"id,name\n1,Hall\n2,Hall").rows) == 2
    with pytest.raises(BadInputError, match="row 3: 'Hall' is also in row 2"):
        parse_landmarks(b"name,lat,lon\nHall,1,2\nHall,3,4")


def test_geojson_as_map_tools_write_it():
    outline = [[[10, 50], [12, 50], [12, 52], [10, 50]]]
    data = collection(
        feature([-1.25, 51.5, 60], Name="Hall", built=1749, listed=True, note=None) | {"id": 7},
        feature(outline, "Polygon", title="Park"),
        feature([[179, -17], [-177, -17]], "LineString", name="Ferry"),
    )
    assert parse_landmarks(b"\xef\xbb\xbf" + data).rows == [
        LandmarkRow("Hall", "7", (51.5, -1.25), {"built": "1749", "listed": "true"}),
        LandmarkRow("Park", None, (51, 11)),
        LandmarkRow("Ferry", None, (-17, -179)),
    ]


def test_geojson_may_be_a_single_feature():
    data = json.dumps(feature([18, 59], name="Hall")).encode()
    assert parse_landmarks(data).rows == [LandmarkRow("Hall", None, (59, 18))]


def test_a_new_format_needs_only_its_reader(monkeypatch):
    def read(document):
        sights = [MapFeature(it.attrib, it.text.split()) for it in document.xml]
        return MapFile(sights, document.notes)

    reader = SimpleNamespace(recognises=lambda it: it.has_xml_root("sights"), read=read)
    monkeypatch.setattr(formats, "READERS", [*formats.READERS, reader])
    listed = parse_landmarks(b'<sights><sight name="Hall">18 59</sight></sights>')
    assert listed.rows == [LandmarkRow("Hall", None, (59, 18))]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (collection(feature([25, 121.5], name="A")), "feature 1: latitude 121.5 is not between"),
        (collection(feature([1], name="A")), r"feature 1: '1' is not a \[longitude, latitude\]"),
        (collection(feature([1, 2])), "feature 1: a landmark needs a name or an id"),
        (collection(crs={"properties": {"name": "EPSG:99999"}}), "EPSG:99999.*WGS 84"),
        (b'{"type": "Topology"}', "not a GeoJSON FeatureCollection"),
        (b'{"features": [', "not valid JSON.*line 1"),
        (b'{"features": ' + b"[" * 5000, "not valid JSON"),
        (b"name\n_unknown", "row 2: _unknown is kept"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_doubtful_file_names_the_cause(data, message):
    with pytest.raises(BadInputError, match=message):
        parse_landmarks(data)
