"""Parts, and what is ignored or blurred."""

from io import BytesIO

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.api.fixtures import server_fixture
from tests.web.driving import saved
from viewcone.coordinator.actions.regions import box_corners
from viewcone.shared import hashes

served = server_fixture("learnt_once")


@pytest.fixture(scope="module")
def photos_by_landmark(town):
    return [sorted(folder.iterdir()) for folder in sorted(town.glob("train/[!_]*"))]


def path_of(photo):
    return f"/v1/photos/{hashes.photo_id(photo.read_bytes())}"


def middle_of(photo, share=0.2):
    size = np.array(Image.open(photo).size)
    return box_corners(*(size * (1 - share) / 2).tolist(), *(size * share).tolist())


def draw(admin, photo, **region):
    reply = admin.send("POST", path_of(photo) + "/regions", json=region)
    assert reply.status_code == 201, reply.text
    return reply.json(), reply.headers.get("Change-Id")


def regions(admin, photo):
    return admin.call("GET", path_of(photo) + "/regions")["items"]


def answer_to(app, data, **fields):
    return app.call("POST", "/v1/recognize", files={"photo": ("a.jpg", data)}, data=fields)


def test_a_part_applies_at_once_is_carried_and_can_be_corrected(served, photos_by_landmark):
    admin, app, [photo, *others] = served.admin, served.admin.new_app(), photos_by_landmark[0]
    corners, pixels = np.float32(middle_of(photo)), np.asarray(Image.open(photo))
    box = ",".join(map(str, [*corners[0], *corners[2] - corners[0]]))
    fields = [f"--field={it}" for it in ("name:fr=Portail", "description=Oak.", "keyholder=Anna")]
    served.viewcone.run("regions", "add", photo, "--box", box, "--part", "Portal", *fields)

    size, random = np.array(pixels.shape[1::-1]), np.random.default_rng(0)
    frame = np.float32(box_corners(0, 0, *size))
    for _ in range(3):
        moved = np.float32(frame + random.uniform(-0.08, 0.08, (4, 2)) * size)
        matrix = cv2.getPerspectiveTransform(frame, moved)
        warped = saved(Image.fromarray(cv2.warpPerspective(pixels, matrix, size)), quality=95)
        [part] = answer_to(app, warped, language="fr")["parts"]
        assert (part["name"], part["fields"].keys()) == ("Portail", {"name:fr", "description"})
        true = cv2.perspectiveTransform(corners[None], matrix)[0]
        assert np.abs(part["outline"] - true).max() < 0.02 * size.max()
    laid = np.array(admin.recognize(photo)["homography"]) @ [0.5, 0.5, 1]
    assert laid[:2] / laid[2] == pytest.approx(size / 2, abs=2)
    assert app.recognize(photos_by_landmark[1][0])["parts"] == []

    other = next(it for it in others if regions(admin, it))
    assert [(it["id"], it["name"]) for it in regions(admin, other)] == [(None, "Portal")]
    _, denial = draw(admin, other, kind="part", name="portal", outline=[])
    assert [it["outline"] for it in regions(admin, other)] == [[]]
    [drawn] = regions(admin, photo)
    admin.call("PATCH", f"{path_of(photo)}/regions/{drawn['id']}", json={"name": "Gate"})
    assert [it["name"] for it in regions(admin, other)] == ["Gate"] and denial
    served.viewcone.run("regions", "remove", photo, drawn["id"])
    assert regions(admin, other) == [] == app.recognize(photo)["parts"]


def test_each_region_is_undone_by_itself_and_comes_back_with_its_photo(served, photos_by_landmark):
    admin, photo = served.admin, photos_by_landmark[1][0]
    (_, first), (second, _) = (
        draw(admin, photo, kind="ignore", outline=middle_of(photo, it)) for it in (0.1, 0.2)
    )
    assert draw(admin, photo, kind="ignore", outline=second["outline"]) == (second, None)
    assert admin.call("POST", f"/v1/changes/{first}/undo")["left_out"] == 0
    removal = admin.send("POST", "/v1/photos:remove", json={"photos": [str(photo)]})
    admin.call("POST", f"/v1/changes/{removal.headers['Change-Id']}/undo")
    assert regions(admin, photo) == [second]
    gone = admin.send("DELETE", f"{path_of(photo)}/regions/{second['id']}")
    admin.call("POST", f"/v1/changes/{gone.headers['Change-Id']}/undo")
    assert regions(admin, photo) == [second]


@pytest.mark.parametrize(
    ("outline", "cause"),
    [
        (box_corners(0.1, 0.1, 0.3, 0.3), "in pixels"),
        (box_corners(10, 10, 4000, 30), "must lie in the photo"),
        ([(1, 1), (50, 50)], "corners"),
        ([], "corners"),
    ],
)
def test_a_bad_outline_is_refused(served, photos_by_landmark, outline, cause):
    body = {"kind": "blur", "outline": outline}
    assert cause in served.admin.refusal(
        "POST", path_of(photos_by_landmark[1][1]) + "/regions", 400, json=body
    )


def test_no_picture_that_an_app_gets_has_what_is_blurred(served, photos_by_landmark):
    admin, app, photo = served.admin, served.admin.new_app(offline=True), photos_by_landmark[2][0]
    admin.call("PATCH", path_of(photo), json={"showable": True})

    def detail():
        files = app.call("GET", "/v1/pack")["files"]
        [packed] = (f"/v1/pack/{it['sha256']}" for it in files if it["name"].endswith(".jpg"))
        for path in (path_of(photo) + "/thumbnail", packed):
            grey = np.asarray(Image.open(BytesIO(app.send("GET", path).content)).convert("L"), int)
            (height, width), steps = grey.shape, np.abs(np.diff(grey))
            yield steps[height // 3 : -height // 3, width // 3 : -width // 3].max()

    assert min(detail()) > 40
    draw(admin, photo, kind="blur", outline=middle_of(photo, 0.4))
    assert max(detail()) < 10
    assert all(
        it["kind"] == "blur"
        for it in admin.call("GET", path_of(photo) + "/regions:propose")["items"]
    )


def test_what_is_ignored_names_nothing_after_the_next_training(served, photos_by_landmark):
    admin, photo = served.admin, photos_by_landmark[3][0]
    assert admin.recognize(photo)["landmark"] == photo.parent.name
    admin.run("/v1/models")
    for each in photos_by_landmark[3]:
        draw(admin, each, kind="ignore", outline=middle_of(each, 1))
    assert not admin.call("GET", "/v1/overview")["up_to_date"]
    admin.run("/v1/models")
    assert admin.call("GET", "/v1/overview")["up_to_date"]
    assert admin.recognize(photo)["landmark"] != photo.parent.name
    assert (
        admin.recognize(photos_by_landmark[0][0])["landmark"]
        == photos_by_landmark[0][0].parent.name
    )


def test_a_file_that_is_saved_again_keeps_its_regions_unless_it_was_cropped(
    viewcone, photos_by_landmark, tmp_path
):
    (folder := tmp_path / "photos/Hall").mkdir(parents=True)
    (picture := Image.open(photos_by_landmark[0][0])).save(file := folder / "a.jpg")
    viewcone.run("ingest", "--sync", folder.parent)
    viewcone.run("regions", "add", file, "--polygon", "5,5 60,5 30,50", "--blur")
    viewcone.run("photos", "credit", file, "--show")
    for version, is_kept in ((picture, True), (picture.crop((70, 40, 300, 220)), False)):
        version.save(file, quality=97)
        viewcone.run("ingest", "--sync", folder.parent)
        assert len(viewcone.json("regions", "list", file)) == is_kept
        assert viewcone.json("photos")[0]["showable"] == is_kept


def test_a_parts_fields_are_checked_as_a_landmarks_are(admin, photos_by_landmark):
    photo, fields = photos_by_landmark[2][0], {"description": "Oak."}
    part, _ = draw(admin, photo, kind="part", name="Gate", outline=middle_of(photo), fields=fields)
    path = f"{path_of(photo)}/regions/{part['id']}"
    changed = admin.call("PATCH", path, json={"fields": {"Description": "Elm."}})
    assert changed["fields"] == {"description": "Elm."}
    assert "its language" in admin.refusal("PATCH", path, 400, json={"fields": {"name:": "Port"}})
