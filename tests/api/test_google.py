"""Google's own client, with only its endpoint and key changed."""

import base64
import gzip
import json

import pytest
from google.api_core import exceptions
from google.cloud import vision

from viewcone.coordinator.api.google_protocol import LatLongRect

LANDMARKS = {"type_": vision.Feature.Type.LANDMARK_DETECTION}
ANNOTATE = "/v1/images:annotate"


def google_client(address, key):
    options = {"api_endpoint": address, "api_key": key}
    return vision.ImageAnnotatorClient(transport="rest", client_options=options)


@pytest.fixture
def google(app):
    return google_client(app.address, app.key)


def test_it_recognises_a_photo(google, admin, view):
    response = google.landmark_detection({"content": view.read_bytes()}, max_results=1)
    [found] = response.landmark_annotations
    landmark = admin.call("GET", f"/v1/landmarks/{found.mid}")
    assert found.description == landmark["name"] == view.parent.name
    assert 0.5 < found.score <= 1 and not response.error.code
    assert found.locations[0].lat_lng.latitude == pytest.approx(landmark["latitude"])
    top_left, _, bottom_right, _ = found.bounding_poly.vertices
    assert 0 <= top_left.x < bottom_right.x <= 400 and 0 <= top_left.y < bottom_right.y <= 300


def test_a_wrong_key_is_refused(served, view):
    with pytest.raises(exceptions.Unauthorized, match="not valid"):
        google_client(served.address, "wrong").landmark_detection({"content": view.read_bytes()})


def test_each_image_of_a_batch_has_its_own_outcome(google, served, view, stranger):
    photo = {"content": view.read_bytes()}
    images = [
        photo,
        {"content": stranger.read_bytes()},
        {"content": b"words"},
        {"source": {"image_uri": f"{served.address}/healthz"}},
    ]
    batch = [{"image": image, "features": [LANDMARKS]} for image in images]
    faces = {"type_": vision.Feature.Type.FACE_DETECTION}
    batch += [{"image": photo, "features": features} for features in ([faces], [faces, LANDMARKS])]
    responses = google.batch_annotate_images(requests=batch).responses
    outcomes = [(len(each.landmark_annotations), each.error.code) for each in responses]
    assert outcomes == [(1, 0), (0, 0), (0, 3), (0, 3), (0, 12), (1, 12)]
    assert "fetches nothing" in responses[3].error.message


def test_the_rectangle_is_context(google, admin, view):
    sydney = {"latitude": -33.9, "longitude": 151.2}
    context = {"lat_long_rect": {"min_lat_lng": sydney, "max_lat_lng": sydney}}
    request = {"image": {"content": view.read_bytes()}, "features": [LANDMARKS]}
    there = google.annotate_image(request | {"image_context": context}).landmark_annotations
    expected = admin.recognize(view, accuracy=0, **sydney)
    scores = [pytest.approx(expected["confidence"])] if expected["landmark"] else []
    assert [found.score for found in there] == scores


def test_a_rectangle_may_span_the_date_line():
    area = LatLongRect(minLatLng={"longitude": 179.99}, maxLatLng={"longitude": -179.97})
    assert area.tags().longitude == pytest.approx(-179.99)
    assert area.tags().accuracy_m == pytest.approx(2226, abs=2)


def test_plain_rest_with_the_key_as_a_parameter(served, app, view):
    content = base64.encodebytes(view.read_bytes()).decode()
    body = {
        "requests": [{"image": {"content": content}, "features": [{"type": "LANDMARK_DETECTION"}]}]
    }
    options = {"params": {"key": app.key}, "headers": {"Authorization": None}}
    [response] = app.call("POST", ANNOTATE, json=body, **options)["responses"]
    assert response["landmarkAnnotations"][0]["description"] == view.parent.name
    assert "at most 16" in app.refusal(
        "POST", ANNOTATE, 400, json={"requests": [{}] * 17}, **options
    )
    app.call("GET", "/v1/me")
    assert ANNOTATE in served.log.read_text() and app.key not in served.log.read_text()


def test_a_body_in_gzip_with_nulls_as_the_java_client_sends_it(app, view):
    image = {"content": base64.b64encode(view.read_bytes()).decode(), "source": None}
    features = [{"type": "LANDMARK_DETECTION", "maxResults": None, "model": None}]
    context = {"latLongRect": {"minLatLng": None, "maxLatLng": {"latitude": None}}}
    body = {"requests": [{"image": image, "features": features, "imageContext": context}]}
    packed = gzip.compress(json.dumps(body).encode())
    headers = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    pieces = (packed[at : at + 999] for at in range(0, len(packed), 999))
    [response] = app.call("POST", ANNOTATE, data=pieces, headers=headers)["responses"]
    assert response["landmarkAnnotations"][0]["description"] == view.parent.name

    for data, status, cause in [
        (packed[:-9], 400, "one whole gzip stream"),
        (packed * 2, 400, "one whole gzip stream"),
        (b"{ }", 400, "not gzip"),
        (gzip.compress(b" " * (41 << 20)), 413, "40 MiB"),
    ]:
        assert cause in app.refusal("POST", ANNOTATE, status, data=data, headers=headers)
    in_brotli = headers | {"Content-Encoding": "br"}
    assert "gzip" in app.refusal("POST", ANNOTATE, 415, data=b"{}", headers=in_brotli)
