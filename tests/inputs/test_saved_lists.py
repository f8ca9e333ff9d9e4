import pytest

from tests.inputs.saved_lists import AS_SAVED, PLACES, features, table, workbook, zipped
from viewcone.coordinator.inputs.landmark_table import parse_landmarks
from viewcone.coordinator.inputs.notes import TableOptions
from viewcone.shared.errors import BadInputError

EXPECTED = {name: pytest.approx(position, abs=2e-6) for name, position in PLACES.items()}


def places(data, **options):
    return {row.name: row.position for row in parse_landmarks(data, TableOptions(**options)).rows}


@pytest.mark.parametrize("data", AS_SAVED.values(), ids=AS_SAVED)
def test_a_list_as_saved_gives_its_names_and_positions(data):
    assert places(data) == EXPECTED


def test_ids_are_those_that_people_know():
    assert [row.own_id for row in parse_landmarks(AS_SAVED["Wikidata"]).rows] == ["Q1", "Q2"]
    assert parse_landmarks(AS_SAVED["two ids"]).rows[1].own_id == "way/1"
    assert parse_landmarks(workbook(["id", "name"], [7, "Hall"])).rows[0].own_id == "7"


@pytest.mark.parametrize(
    ("data", "named", "options"),
    [
        (
            table("name,szer,dlug", "{name},{lat},{lon}"),
            "szer",
            {"columns": {"latitude": "szer", "longitude": "DLUG"}},
        ),
        (table("name,var", '{name},"{lat}, {lon}"'), "var", {"columns": {"position": "var"}}),
        (table("name,X,Y", "{name},{grid[0]},{grid[1]}"), "X", {"crs": "EPSG:3006"}),
    ],
)
def test_a_position_that_is_not_used_is_named_and_can_be_mapped(data, named, options):
    assert f"'{named}' looks like a position" in parse_landmarks(data).notes.warnings[0]
    assert places(data) == dict.fromkeys(PLACES)
    assert places(data, **options) == EXPECTED


def test_headings_that_only_sound_like_a_position_stay_free_fields():
    listed = parse_landmarks(b"name,location,x,y\nHall,Old town,3,4")
    assert listed.rows[0].position is None and len(listed.rows[0].fields) == 3


def test_a_name_and_an_encoding_can_be_given():
    data = "Объект;Год\nКремль;1495".encode("cp1251")
    assert places(data, columns={"name": "Объект"}, encoding="cp1251") == {"Кремль": None}


def test_a_tag_is_no_name_and_a_bad_feature_fails_alone():
    tags = [{"name": "Hall"}, {"building": "church"}, {"landmark": "chimney"}, {"name": "Far"}]
    points = dict(enumerate([(1, 2), (1, 2), (1, 2), (1, 200)]))
    listed = parse_landmarks(features(lambda _, n: {"@id": f"way/{n}", **tags[n]}, points))
    assert [row.name for row in listed.rows] == ["Hall", None, None]
    assert listed.notes.warnings == [
        "feature 4: latitude 200 is not between -90 and 90, so it was left out"
    ]


def test_no_link_in_a_map_file_is_followed(tmp_path):
    (other := tmp_path / "other.kml").write_bytes(AS_SAVED["KML"])
    link = f"<kml><NetworkLink><Link><href>{other}</href></Link></NetworkLink></kml>"
    listed = parse_landmarks(link.encode())
    assert not listed.rows and listed.notes.warnings == ["The file's links were not read."]
    entity = f'<!DOCTYPE kml [<!ENTITY e SYSTEM "{other.as_uri()}">]><kml>&e;</kml>'
    with pytest.raises(BadInputError, match="not valid KML"):
        parse_landmarks(entity.encode())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'<?xml version="1.0"?><OGRVRTDataSource/>', "neither KML nor GPX"),
        (
            features(lambda *_: {}, crs={"properties": {"name": "+init=grid.txt:1"}}),
            "no known EPSG",
        ),
        (zipped({"list.shp": b""}), "a shapefile is not read"),
        (zipped({"sheet1.xml": b'<dimension ref="A1:XFD1048576"/>'}), "reaches to XFD1048576"),
        (b"name,lat,lat_ref,lon\nHall,-1,N,2", "both a minus sign and N"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_read_is_refused_by_name(data, message):
    with pytest.raises(BadInputError, match=message):
        parse_landmarks(data)
