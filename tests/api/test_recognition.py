from io import BytesIO

import pytest
from PIL import Image

from viewcone.coordinator.api.shapes import TagFields
from viewcone.shared.photos.declination import declination
from viewcone.shared.photos.header import read_header


def without_id(answer):
    return answer | {"id": None}


def job_keys(served):
    return served.viewcone.store().keys_under("jobs/")


def test_answers_are_those_of_the_command_line(admin, town, town_answers):
    for expected in town_answers:
        answer = admin.recognize(town / expected["photo"])
        assert answer | {"photo": "", "id": None} == expected | {"photo": ""}
    assert any(answer["landmark"] for answer in town_answers)


def test_an_answered_query_leaves_nothing(served, app, view):
    before = job_keys(served)
    assert app.recognize(view)["landmark"] == view.parent.name
    assert job_keys(served) == before


def test_fields_beat_exif(admin, view):
    far_away = admin.recognize(view, latitude=-33.9, longitude=151.2)
    assert far_away["context"] != admin.recognize(view)["context"]
    ignored = admin.recognize(view, latitude=-33.9, longitude=151.2, context=False)
    assert without_id(ignored) == without_id(admin.recognize(view, context=False))


def test_a_magnetic_heading_is_turned_to_true_north():
    tags = TagFields(latitude=47.6, longitude=-122.3, heading=350, magnetic=True).tags()
    assert tags.heading == pytest.approx(350 + declination(47.6, -122.3, None) - 360)


def test_a_polled_job_is_its_owners_and_keeps_no_photo_or_position(served, admin, app, view):
    job = app.ended(app.recognize(view, 202, wait=0, latitude=12.3456, longitude=65.4321))
    assert job["result"]["answers"][0]["photo"] == view.name
    admin.new_app().refusal("GET", f"/v1/jobs/{job['id']}", 404)
    assert admin.call("GET", f"/v1/jobs/{job['id']}")["state"] == "done"
    admin.recognize(view)  # by its answer, the one process has tidied up after the first
    summary, left = [key for key in job_keys(served) if job["id"] in key]
    assert served.viewcone.store().backend.get(summary).data == b""
    assert b"12.3456" not in served.viewcone.store().backend.get(left).data


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"latitude": 91, "longitude": 0}, "latitude 91 is not between"),
        ({"latitude": 5}, "without a longitude"),
        ({"heading": "north"}, "heading: "),
        ({"heading": "nan"}, "heading nan"),
        ({"lat": 5}, "lat: "),
    ],
)
def test_bad_fields_are_named(admin, view, fields, cause):
    assert cause in admin.recognize(view, 400, **fields)["error"]["message"]


def test_empty_fields_count_as_absent(admin, view):
    empty = admin.recognize(view, latitude="", longitude="", heading="")
    assert without_id(empty) == without_id(admin.recognize(view))


def test_what_is_no_photo_is_refused_with_its_cause(admin):
    assert "photo=@" in admin.refusal("POST", "/v1/recognize", 400, data={"photo": "a.jpg"})
    files = {"photo": ("notes.txt", b"words")}
    assert "notes.txt: " in admin.refusal("POST", "/v1/recognize", 400, files=files)


def test_an_app_sees_only_showable_references_and_never_their_paths(admin, app, view):
    reference = admin.recognize(view)["reference"]
    thumbnail = f"/v1/photos/{reference['id']}/thumbnail"
    hidden = app.recognize(view)
    polled = app.ended(app.recognize(view, 202, wait=0))["result"]["answers"][0]
    for answer in (hidden, polled):
        assert not any(each["reference"] for each in [answer, *answer["candidates"]])
    app.refusal("GET", thumbnail, 404)

    credit = {"photos": [reference["id"]], "author": "The town", "licence": "CC0"}
    admin.call("POST", "/v1/photos:credit", json=credit | {"showable": True})
    shown = app.recognize(view)
    assert (shown["reference"]["author"], shown["reference"]["licence"]) == ("The town", "CC0")
    assert reference["source"] not in str(shown)
    assert app.send("GET", thumbnail).headers["content-type"] == "image/jpeg"

    admin.call(
        "POST", "/v1/photos:credit", json=dict(credit, author="", licence="", showable=False)
    )
    app.refusal("GET", thumbnail, 404)


def test_a_served_photo_has_no_exif(admin):
    photo = admin.call("GET", "/v1/photos")["items"][0]
    assert photo["latitude"] is not None
    for _ in ("made", "from the store"):
        jpeg = admin.send("GET", f"/v1/photos/{photo['id']}/thumbnail").content
        assert not Image.open(BytesIO(jpeg)).getexif()
        assert read_header(jpeg).latitude is None


def test_an_app_cannot_choose_an_unpublished_model(admin, app, view):
    app.recognize(view, 403, model=admin.recognize(view)["model"])


def test_metrics_count_answers(admin, view, stranger):
    admin.recognize(view)
    assert admin.recognize(stranger)["landmark"] is None
    lines = admin.send("GET", "/metrics").text.splitlines()
    metrics = {
        name: float(value) for name, value in (x.rsplit(" ", 1) for x in lines if x[0] != "#")
    }
    assert 0 < metrics["viewcone_unknown_share"] < 1
    assert metrics["viewcone_query_seconds_count"] >= 2
    assert metrics['viewcone_queue_depth{queue="recognize"}'] == 0
