"""A curator's work over HTTP, on one server of its own."""

import pytest

from tests.api.serving import serving_a_copy
from tests.web.driving import speck


@pytest.fixture(scope="module")
def admin(trained_once, tmp_path_factory):
    with serving_a_copy(trained_once, tmp_path_factory.mktemp("curated")) as server:
        yield server.admin


def variant(photo, mark):
    """The same picture as another photo."""
    return photo.read_bytes() + mark.encode()


def photos_of(admin, landmark):
    return admin.call("GET", "/v1/photos", params={"landmark": landmark})["items"]


def test_lists_are_paged(admin):
    whole, paged, offset = admin.call("GET", "/v1/photos"), [], 0
    while offset is not None:
        page = admin.call("GET", "/v1/photos", params={"offset": offset, "limit": 7})
        paged, offset = paged + page["items"], page["next_offset"]
    assert paged == whole["items"] and len(paged) == whole["total"] > 7


def test_an_uploaded_folder_follows_the_rules_of_folders_and_can_be_undone(admin, stranger):
    files = {
        '../Café "Nord"/front/1.jpg': variant(stranger, "a"),
        'Café "Nord"/broken.jpg': b"words",
        'Café "Nord"/.DS_Store': b"junk",
    }
    form = {"files": [("photos", file) for file in files.items()], "data": {"showable": True}}
    assert admin.call("POST", "/v1/photos:preview", **form)["added"] == 1
    job = admin.run("/v1/photos", **form)
    assert (job["result"]["added"], job["result"]["passed_over"]) == (1, 1)
    assert [failure["photo"] for failure in job["failures"]] == ['Café "Nord"/broken.jpg']
    [photo] = photos_of(admin, 'Café "Nord"')
    assert (photo["photo"], photo["showable"]) == ('Café "Nord"/front/1.jpg', True)
    assert admin.call("POST", f"/v1/jobs/{job['id']}/undo")["landmarks"] == ['Café "Nord"']


def test_a_loose_photo_needs_a_landmark(admin, stranger):
    files = {"photos": ("1.jpg", stranger.read_bytes())}
    assert "`landmark`" in admin.refusal("POST", "/v1/photos", 400, files=files)


def test_a_table_reaches_only_what_was_uploaded(admin, stranger, view):
    table = f"path,landmark,author\nshots\\1.jpg,Mill,The town\n{view},Mill,\n"
    files = {"photos": ("1.jpg", variant(stranger, "b")), "table": ("photos.csv", table)}
    job = admin.run("/v1/photos", files=files)
    assert [failure["photo"] for failure in job["failures"]] == [str(view)]
    [photo] = photos_of(admin, "Mill")
    assert photo["author"] == "The town"
    erased = admin.call("POST", "/v1/photos:erase", json={"authors": ["The town"]})["erased"]
    assert [each["id"] for each in erased] == [photo["id"]]
    admin.refusal("GET", f"/v1/photos/{photo['id']}/thumbnail", 404)


def test_a_row_that_fits_two_uploads_is_refused(admin, stranger):
    files = [("photos", (f"{folder}/1.jpg", variant(stranger, folder))) for folder in "ab"]
    files.append(("table", ("photos.csv", "path,landmark\n1.jpg,Mill\n")))
    assert "row 2: '1.jpg' fits 2" in admin.refusal("POST", "/v1/photos", 400, files=files)


def test_landmarks_change_as_on_the_command_line(admin):
    table = {"table": ("landmarks.csv", "name,lat,lon\nGate,1,2\nArch,,\n")}
    assert admin.call("POST", "/v1/landmarks:import", files=table)["added"] == 2
    patch = {"name": "=Old <b>Gate</b>", "fields": {"description": "Brick"}}
    gate = admin.call("PATCH", "/v1/landmarks/Gate", json=patch)
    assert (gate["name"], gate["latitude"]) == (patch["name"], 1)
    assert "'=Old <b>Gate</b>" in admin.send("GET", "/v1/landmarks:export").text
    path = f"/v1/landmarks/{gate['id']}"
    assert "merge" in admin.refusal("PATCH", path, 409, json={"name": "Arch"})
    admin.refusal("PATCH", path, 400, json={"fields": {"note": "\ud800"}})
    assert admin.call("PATCH", path, json={"latitude": None, "longitude": None})["latitude"] is None
    arch = admin.call("POST", f"{path}/merge", json={"into": "Arch"})
    assert arch["fields"] == patch["fields"]
    admin.call("DELETE", "/v1/landmarks/Arch")
    assert "removed" in admin.refusal("GET", path, 404)


def test_train_publish_and_roll_back(admin, view):
    first = admin.recognize(view)["model"]
    replica = photos_of(admin, view.parent.name)[0]
    admin.call("POST", "/v1/photos:remove", json={"photos": [replica["id"]]})
    second = admin.run("/v1/models", json={"publish": False})["result"]["model"]
    assert admin.recognize(view)["model"] == first != second
    changes = admin.call("GET", f"/v1/models/{second}/comparison")["changes"]
    assert [change["landmark"] for change in changes] == [view.parent.name]
    admin.call("POST", f"/v1/models/{second}/publish")
    assert admin.recognize(view)["model"] == second
    assert admin.call("POST", "/v1/models:rollback")["id"] == first


def test_an_audit_finds_a_misfiled_photo_and_its_fix_is_accepted(admin):
    trained = [each for each in admin.call("GET", "/v1/landmarks")["items"] if each["photos"] == 5]
    home, elsewhere = trained[:2]
    admin.call("POST", "/v1/photos:move", json={"photos": [home["cover"]], "to": elsewhere["id"]})
    assert admin.run("/v1/audit")["state"] == "done"
    suspects = {each["id"]: each for each in admin.call("GET", "/v1/audit")["suspects"]}
    fix = {"id": home["cover"], "action": "move", "to": suspects[home["cover"]]["suggested_id"]}
    assert admin.call("POST", "/v1/audit:apply", json={"fixes": [fix]})["moved"] == 1
    assert admin.call("GET", f"/v1/landmarks/{home['id']}")["photos"] == 5


def test_the_check_set_and_inspection(admin, view):
    files = {"photos": (f"{view.parent.name}/check.jpg", view.read_bytes())}
    assert admin.call("POST", "/v1/checks", files=files)["added"] == 1
    [check] = admin.call("GET", "/v1/checks")["items"]
    assert admin.call("POST", "/v1/checks:remove", json={"photos": [check["id"]]})["removed"] == 1
    header = admin.call("POST", "/v1/photos:inspect", files={"photo": view.read_bytes()})
    assert header["latitude"] == check["latitude"]
    admin.refusal("POST", "/v1/photos:inspect", 400, files={"photo": b"words"})


@pytest.mark.parametrize("slash", ["/", "%2F"])
def test_an_own_id_with_a_slash_works_in_every_address(admin, slash):
    first, second = (f"way/{len(slash)}0{number}" for number in (0, 1))
    table = f"name,id\nMill {first},{first}\nBarn {second},{second}\n"
    admin.call("POST", "/v1/landmarks:import", files={"table": ("places.csv", table)})
    mill, barn = ("/v1/landmarks/" + own.replace("/", slash) for own in (first, second))
    assert admin.call("GET", mill)["own_id"] == first
    assert admin.call("PATCH", mill, json={"fields": {"built": "1802"}})["own_id"] == first
    assert admin.call("POST", f"{barn}/merge", json={"into": first})["own_id"] == first
    admin.call("DELETE", mill)


def test_a_list_can_be_previewed_with_its_columns_chosen(admin):
    asked = {"params": {"dry_run": True, "column": ["name=Titel"]}}
    files = {"table": ("list.csv", "Titel,Y,X\nOld Gate,59.33,18.04\n")}
    report = admin.call("POST", "/v1/landmarks:import", files=files, **asked)
    assert report["columns"] == {"name": "Titel", "latitude": "Y", "longitude": "X"}
    assert report["changes"][0]["after"] == {"name": "Old Gate", "position": "59.33, 18.04"}
    admin.refusal("GET", "/v1/landmarks/Old Gate", 404)


def test_an_uploaded_sidecar_goes_with_its_photo(admin):
    xmp = b'<RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><Description %b/></RDF>'
    files = {
        "Pier/1.jpg": speck(),  # the stranger's picture has been erased from this store
        "Pier/1.xmp": xmp % b'GPSLatitude="10,30N" GPSLongitude="20,0E"',
    }
    job = admin.run("/v1/photos", files=[("photos", file) for file in files.items()])
    assert photos_of(admin, "Pier")[0]["latitude"] == 10.5
    admin.call("POST", f"/v1/jobs/{job['id']}/undo")
