"""No route that an app's key can call gives a field that is not published."""

from base64 import b64encode

from tests.api.fixtures import server_fixture

# A private translation would else stand in for the name or the description.
PRIVATE = {"Keyholder": "secret-1", "note:fr": "secret-2", "description:fr": "secret-3"}
PRIVATE |= {"name:fr": "secret-4", "contact:tel": "secret-5"}
PUBLIC = {"Website": "example.org", "description": "Old", "description:sv": "Gammal"}
PUBLIC |= {"name:sv": "Tornet", "contact": "Town hall"}


served = server_fixture("learnt_once")


def everything(client, landmark, view, stranger, job, language):
    """By route, the replies to this key."""
    here = {name: landmark[name] for name in ("latitude", "longitude")}
    spoken, photo = {"language": language}, {"photo": view.read_bytes()}
    answer = client.recognize(view, **spoken)
    request = {
        "image": {"content": b64encode(view.read_bytes()).decode()},
        "features": [{"type": "LANDMARK_DETECTION"}],
        "imageContext": {"languageHints": language.split(",")},
    }
    calls = {
        "POST /v1/recognize": {"files": {"photo": stranger.read_bytes()}, "data": here | spoken},
        "POST /v1/images:annotate": {"json": {"requests": [request]}},
        "GET /v1/jobs/{job_id}": {},
        "GET /v1/photos/{photo_id}/thumbnail": {},
        "GET /v1/landmarks/{landmark}": {"params": spoken},
        "GET /v1/landmarks": {"params": spoken},
        "GET /v1/pack": {"params": spoken},
        "GET /v1/pack/{sha256}": {},
        "POST /v1/answers": {
            "json": {"model": "0", "landmark_id": landmark["id"], "score": 1, "named": True}
        },
        "POST /v1/landmarks:nearby": {"json": here | spoken},
        "POST /v1/answers/{answer_id}/feedback": {"files": {"right": (None, "true")}},
        "DELETE /v1/answers/{answer_id}": {},
        "POST /v1/photos:draw": {"files": photo},
        "GET /v1/me": {},
        "GET /openapi.json": {},
        "GET /healthz": {},
        "GET /readyz": {},
    }
    ids = {"job_id": job["id"], "landmark": landmark["id"], "answer_id": answer["id"]}
    files = client.call("GET", "/v1/pack")["files"]
    [ids["sha256"]], replies = (it["sha256"] for it in files if it["name"] == "model.onnx"), {}
    for route, content in calls.items():
        method, path = route.format(photo_id=landmark["cover"], **ids).split()
        reply = client.send(method, path, **content)
        assert reply.status_code == 200, route
        replies[route] = f"{reply.headers} {reply.content}"
    replies["POST /v1/recognize"] += str(answer)
    return replies


def test_no_route_gives_an_app_a_private_field(served, view, stranger):
    admin, path = served.admin, f"/v1/landmarks/{view.parent.name}"
    landmark, app = (
        admin.call("PATCH", path, json={"fields": PRIVATE | PUBLIC}),
        admin.new_app(offline=True),
    )
    admin.call("PATCH", f"/v1/photos/{landmark['cover']}", json={"showable": True})
    admin.call("POST", "/v1/landmarks:publish", json={"fields": [*PRIVATE, "contact"]})
    # Answered and stored while all was published.
    job = app.ended(app.recognize(view, 202, wait=0, language="fr,tel,sv"))

    def leaking(client):
        replies = everything(client, landmark, view, stranger, job, "fr,tel,sv")
        paths = admin.call("GET", "/openapi.json")["paths"]
        assert replies.keys() == {
            f"{method.upper()} {path}"
            for path in paths
            for method, operation in paths[path].items()
            if operation.get("x-role") != "admin"
        }
        return {route for route, text in replies.items() if "secret-" in text}

    with_fields = leaking(app)
    assert len(with_fields) == 7
    served.viewcone.run("landmarks", "unpublish", *PRIVATE)
    assert leaking(app) == set()
    assert leaking(admin) == with_fields - {"GET /v1/pack"}
    assert set(admin.call("GET", path)["private_fields"]) == set(PRIVATE)

    for language, name, text in [("sv", "Tornet", "Gammal"), ("fr", landmark["name"], "Old")]:
        answer = app.recognize(view, language=language)
        assert answer["landmark"] == answer["candidates"][0]["landmark"] == name
        assert answer["fields"] == PUBLIC | {"description": text}
    assert app.ended(job)["result"]["answers"][0]["fields"] == PUBLIC
    assert served.viewcone.json("recognize", view)[0]["fields"] == PRIVATE | PUBLIC


def test_an_import_says_which_fields_are_private(served, tmp_path):
    (path := tmp_path / "list.csv").write_text("name,phone,wikidata,name:de\nMill,1,Q1,Mühle\n")
    for options in (["--dry-run"], []):
        said = served.viewcone.run("landmarks", "import", path, *options).stdout.splitlines()[-1]
        assert "'phone'" in said and "landmarks publish" in said and "wikidata" not in said
    assert served.viewcone.json("landmarks", "import", path)[0]["private_fields"] == []
    assert "'gate'" in served.viewcone.run("landmarks", "describe", "Mill", "gate=4").stdout
    app = served.admin.new_app()
    assert app.call("GET", "/v1/landmarks/Mill")["fields"].keys() == {"wikidata", "name:de"}
    served.viewcone.run("landmarks", "publish", "Phone")
    assert app.call("GET", "/v1/landmarks/Mill")["fields"]["phone"] == "1"
    listed = served.viewcone.json("landmarks", "fields")
    assert {"name": "phone", "published": True, "landmarks": 1} in listed
    assert listed == served.admin.call("GET", "/v1/landmarks:fields")["items"]
    typo = served.viewcone.run("landmarks", "unpublish", "wikidata", "phnoe", status=1)
    assert "did you mean 'phone'" in typo.stderr
    assert served.viewcone.json("landmarks", "fields") == listed
