"""Lists as Overpass and Wikidata give them."""

import json

import pytest

from viewcone.coordinator.inputs.landmark_table import parse_landmarks
from viewcone.coordinator.inputs.notes import TableOptions
from viewcone.shared.errors import BadInputError

CORNERS = [{"lat": 59, "lon": 18}, {"lat": 59.5, "lon": 19}]
NODES = [{"type": "node", "id": n, **at} for n, at in enumerate(CORNERS)]
WAY = {"type": "way", "id": 7, "tags": {"name": "Hall"}, "nodes": [0, 1]}
RELATION = {"type": "relation", "id": 7, "tags": {"name": "Hall"}}
OUTER = {"type": "way", "ref": 7}
ITEM, CITY = (f"http://www.wikidata.org/entity/Q{number}" for number in (243, 90))


def reply(*elements, **members):
    return json.dumps({"elements": elements, **members}).encode()


def read(data, **columns):
    listed = parse_landmarks(data, TableOptions(columns))
    return [(it.name, it.own_id, it.position) for it in listed.rows], listed.notes.warnings


@pytest.mark.parametrize(
    "elements",
    [
        [WAY | {"geometry": [*CORNERS, None]}],
        [WAY | {"bounds": {"minlat": 59, "minlon": 18, "maxlat": 59.5, "maxlon": 19}}],
        [WAY, *NODES, {"type": "way", "id": 7, "nodes": [0, 1]}, {"type": "count", "id": 0}],
        [RELATION | {"members": [OUTER | {"geometry": CORNERS}]}],
        [
            RELATION | {"members": [OUTER, {"type": "relation", "ref": 7}]},
            WAY | {"tags": {}},
            *NODES,
        ],
    ],
    ids=["geom", "bb", "skel", "a relation's geom", "a relation's skel"],
)
def test_a_shape_from_overpass_has_its_position(elements):
    assert read(reply(*elements)) == ([("Hall", f"{elements[0]['type']}/7", (59.25, 18.5))], [])


def test_what_overpass_left_out_is_told():
    assert "no position for 1 element" in read(reply(WAY))[1][0]
    with pytest.raises(BadInputError, match=r"incomplete.*timed out"):
        read(reply(WAY, *NODES, remark='runtime error: Query timed out in "query" at line 3'))


def test_a_node_and_a_way_may_share_a_number():
    rows, _ = read(b"@type\t@id\tname\nnode\t7\tWell\nway\t7\tHall")
    assert rows == [("Well", "node/7", None), ("Hall", "way/7", None)]
    with pytest.raises(BadInputError, match="::type"):
        read(b"@id\tname\n7\tWell\n7\tHall")


def test_a_landmark_that_has_a_bare_number_is_found_again(viewcone, tmp_path):
    (path := tmp_path / "list.csv").write_text("id,name,field:@type\n7,Hall,way")
    viewcone.run("landmarks", "import", path)
    path.write_text("@type\t@id\tname\nnode\t7\tWell\nway\t7\tTown Hall")
    viewcone.run("landmarks", "import", path)
    found = {it["name"]: it["own_id"] for it in viewcone.json("landmarks")}
    assert found == {"Town Hall": "7", "Well": "node/7"}


@pytest.mark.parametrize(
    ("header", "row", "own_id", "is_doubted"),
    [
        ("placeLabel,city,cityLabel", f"Tower,{CITY},Paris", None, False),
        ("city,cityLabel,item,itemLabel", f"{CITY},Paris,{ITEM},Tower", "Q243", False),
        ("label,city,cityLabel", f"Tower,{CITY},Paris", None, False),
        ("city,cityLabel,place,placeLabel", f"{CITY},Paris,{ITEM},Tower", "Q243", False),
        ("place_label,title", "Paris,Tower", None, False),
        ("towerLabel,place,placeLabel,tower", f"Tower,{CITY},Paris,{ITEM}", "Q243", True),
    ],
)
def test_the_name_is_the_label_of_the_querys_subject(header, row, own_id, is_doubted):
    rows, warnings = read(f"{header},coord\n{row},Point(2.25 48.5)".encode())
    assert (rows, bool(warnings)) == ([("Tower", own_id, (48.5, 2.25))], is_doubted)


def test_a_chosen_label_brings_its_own_id():
    data = f"city,cityLabel,tower,towerLabel\n{CITY},Paris,{ITEM},Tower".encode()
    assert read(data, name="towerLabel") == ([("Tower", "Q243", None)], [])


def test_the_standard_forms_of_a_sparql_result_are_read():
    values = {"item": ITEM, "itemLabel": 'La "Tour" é', "coord": "Point(2.25 48.5)"}
    binding = {name: {"type": "literal", "value": value} for name, value in values.items()}
    as_json = json.dumps({"head": {"vars": [*values, "image"]}, "results": {"bindings": [binding]}})
    as_tsv = (
        "?item\t?itemLabel\t?image\t?coord\r\n"
        f'<{ITEM}>\t"La \\"Tour\\" \\u00e9"@fr-ca\t\t'
        '"Point(2.25 48.5)"^^<http://www.opengis.net/ont/geosparql#wktLiteral>\r\n'
    )
    for text in (as_json, as_tsv):
        assert read(text.encode()) == ([('La "Tour" é', "Q243", (48.5, 2.25))], [])
