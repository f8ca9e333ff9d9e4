"""Two cities on one server. To Northby's keys, nothing of Southby exists."""

import base64
import json
import re
from dataclasses import dataclass

import pytest

from tests.api.serving import Client, serving_a_copy
from tests.web.driving import new_landmark, send_feedback, speck
from viewcone.shared.catalogue.storage import read_catalogue

NORTH, SOUTH = "city=Northby", "city=Southby"
HERE = {"latitude": 47, "longitude": -14}


@dataclass
class City:
    app: Client
    curator: Client
    landmarks: list
    views: list
    things: dict  # one of each kind, by the word that stands for it in `ROUTES`


def keys_of(admin, only):
    made = (
        admin.call(
            "POST",
            "/v1/keys",
            201,
            json={"name": f"{only} {role}", "role": role, "only": only, "offline": True},
        )
        for role in ("app", "admin")
    )
    return [Client(admin.address, key["secret"]) for key in made]


def founded(admin, only, views):
    city = only.partition("=")[2]
    for number, view in enumerate(views):
        patch = {"fields": {"City": city.upper()}, "own_id": f"{city}-{number}"}
        admin.call("PATCH", f"/v1/landmarks/{view.parent.name}", json=patch)
    app, curator = keys_of(admin, only)
    landmarks = curator.call("GET", "/v1/landmarks")["items"]
    photos = [it["id"] for it in curator.call("GET", "/v1/photos")["items"]]
    credit = {"photos": photos, "author": f"{city} archive", "showable": True}
    curator.call("POST", "/v1/photos:credit", json=credit)
    change = curator.send("POST", "/v1/photos:remove", json={"photos": photos[-1:]})
    send_feedback(app, views[0], right="true")
    curator.call("POST", "/v1/pile", files={"photos": (f"{city} pile.jpg", speck())})
    job = curator.run("/v1/pile:group")
    things = {
        "LANDMARK": landmarks[0]["id"],
        "NAME": landmarks[1]["name"],
        "OWN_ID": landmarks[1]["own_id"],
        "PHOTO": photos[0],
        "REMOVED": photos[-1],
        "AUTHOR": credit["author"],
        "WAITING": curator.call("GET", "/v1/inbox")["items"][0]["id"],
        "PILED": curator.call("GET", "/v1/pile")["first"]["photos"][0]["id"],
        "CHANGE": change.headers["Change-Id"],
        "JOB": job["id"],
        "ANSWER": app.recognize(views[1])["id"],
    }
    return City(app, curator, landmarks, views, things)


@pytest.fixture(scope="module")
def served(learnt_once, town, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cities")
    with serving_a_copy(learnt_once, folder) as server:
        admin, views = server.admin, sorted(town.glob("test/[!_]*/00.jpg"))
        server.north, server.south = (
            founded(admin, NORTH, views[:2]),
            founded(admin, SOUTH, views[2:]),
        )
        new_landmark(admin, "Southby mill", 1)
        admin.run("/v1/photos", files={"photos": ("_unknown/Southby street.jpg", speck())})
        admin.call("POST", "/v1/checks", files={"photos": ("_unknown/Southby check.jpg", speck())})
        # A photo of each is filed in the other, so that the audit's findings cross the border.
        for one, other in ((server.north, server.south), (server.south, server.north)):
            stray = one.curator.call("GET", "/v1/photos?offset=2")["items"][0]["id"]
            admin.call("POST", "/v1/photos:credit", json={"photos": [stray], "author": ""})
            admin.call(
                "POST", "/v1/photos:move", json={"photos": [stray], "to": other.things["NAME"]}
            )
        admin.run("/v1/audit")
        yield server
        assert "Traceback" not in server.log.read_text()


def upload(name="photos"):
    return {"files": {name: ("new.jpg", speck())}}


LIST = {"files": {"table": ("list.csv", b"name,id\nNAME,OWN_ID\n")}}
# What is asked of each route. A word in capitals stands for another city's thing, then for one
# that does not exist, and last for one's own.
ROUTES = {
    "GET /healthz": [{}],
    "GET /readyz": [{}],
    "GET /metrics": [{}],
    "GET /openapi.json": [{}],
    "GET /v1/space": [{}],
    "GET /v1/me": [{}],
    "GET /v1/overview": [{}],
    "GET /v1/field": [{}],
    "POST /v1/recognize": [{"view": "photo"}, {"view": "photo", "data": {"only": SOUTH, **HERE}}],
    "POST /v1/images:annotate": [{"view": "google"}, {"view": "google", "params": {"only": SOUTH}}],
    "POST /v1/landmarks:nearby": [{"json": HERE}, {"json": {**HERE, "only": SOUTH}}],
    "POST /v1/answers/{answer_id}/feedback": [
        {"at": "ANSWER", "data": {"right": "false", "landmark": "NAME"}}
    ],
    "DELETE /v1/answers/{answer_id}": [{"at": "ANSWER"}],
    "GET /v1/pack": [{}],
    "GET /v1/pack/{sha256}": [{"at": "x"}],
    "POST /v1/answers": [
        {"json": {"model": "0", "landmark_id": "LANDMARK", "score": 1, "named": True}}
    ],
    "GET /v1/jobs": [{}, {"params": {"kind": ["label", "ingest", "audit"]}}],
    "GET /v1/jobs/{job_id}": [{"at": "JOB"}],
    "POST /v1/jobs/{job_id}/cancel": [{"at": "JOB"}],
    "POST /v1/jobs/{job_id}/retry": [{"at": "JOB"}],
    "POST /v1/jobs/{job_id}/undo": [{"at": "JOB"}, {"at": "last"}],
    "GET /v1/landmarks": [
        {},
        {"params": {"search": "OWN_ID", "sort": "most"}},
        {"params": {"only": SOUTH}},
    ],
    "GET /v1/landmarks/{landmark}": [
        {"at": "LANDMARK"},
        {"at": "NAME"},
        {"at": "NAMEx"},
        {"at": "OWN_ID"},
    ],
    "GET /v1/landmarks:export": [{}, {"params": {"format": "geojson"}}],
    "GET /v1/landmarks:fields": [{}],
    "GET /v1/landmarks:language": [{}],
    "PUT /v1/landmarks:language": [{"json": {"language": "sv"}}],
    "POST /v1/landmarks:publish": [{"json": {"fields": ["city"]}}],
    "POST /v1/landmarks:unpublish": [{"json": {"fields": ["website"]}}],
    "PATCH /v1/landmarks/{landmark}": [{"at": "LANDMARK", "json": {"fields": {"built": "1900"}}}],
    "GET /v1/photos": [
        *({}, {"params": {"landmark": "LANDMARK"}}, {"params": {"landmark": "_unknown"}}),
        *({"params": {"search": "AUTHOR"}}, {"params": {"search": "0", "sort": "name"}}),
    ],
    "GET /v1/photos/{photo_id}": [{"at": "PHOTO"}],
    "GET /v1/photos/{photo_id}/thumbnail": [{"at": it} for it in ("PHOTO", "REMOVED", "PILED")],
    "PATCH /v1/photos/{photo_id}": [{"at": "PHOTO", "json": {"licence": "CC0"}}],
    "GET /v1/photos/{photo_id}/regions": [{"at": "PHOTO"}],
    "GET /v1/photos/{photo_id}/regions:propose": [{"at": "PHOTO"}],
    "POST /v1/photos/{photo_id}/regions": [
        {"at": "PHOTO", "json": {"kind": "blur", "outline": [[0, 0], [9, 0], [9, 9]]}}
    ],
    "PATCH /v1/photos/{photo_id}/regions/{region_id}": [{"at": "PHOTO", "json": {"name": "Door"}}],
    "DELETE /v1/photos/{photo_id}/regions/{region_id}": [{"at": "PHOTO"}],
    "GET /v1/coverage": [{}, {"params": {"landmark": "LANDMARK"}}],
    "GET /v1/coverage:gpx": [{}],
    "POST /v1/photos:credit": [{"json": {"photos": ["PHOTO"], "licence": "CC BY"}}],
    "POST /v1/photos:inspect": [upload("photo")],
    "POST /v1/photos:draw": [upload("photo")],
    "POST /v1/photos:preview": [{**upload(), "data": {"landmark_id": "LANDMARK"}}],
    "POST /v1/photos:label": [{"view": "photos"}],
    "POST /v1/photos": [{**upload(), "data": {"landmark_id": "LANDMARK"}}],
    "GET /v1/audit": [{"params": {"dismissed": True}}],
    "POST /v1/audit": [{}],
    "POST /v1/audit:apply": [{"json": {"fixes": [{"id": "PHOTO", "action": "dismiss"}]}}],
    "GET /v1/checks": [{}],
    "POST /v1/checks": [{**upload(), "data": {"landmark": "NAME"}}],
    "POST /v1/checks:remove": [{"json": {"photos": ["PHOTO"]}}],
    "POST /v1/holdout": [{}],
    "GET /v1/models": [{}],
    "POST /v1/models": [{}],
    "GET /v1/models/{model}/comparison": [{"at": "x"}],
    "POST /v1/models/{model}/publish": [{"at": "x"}],
    "POST /v1/models:rollback": [{}],
    "GET /v1/keys": [{}],
    "POST /v1/keys": [{"json": {"name": "wider", "role": "admin"}}],
    "PATCH /v1/keys/{key_id}": [{"at": "x", "json": {"offline": True}}],
    "DELETE /v1/keys/{key_id}": [{"at": "x"}],
    "GET /v1/inbox": [{}],
    "GET /v1/inbox/{photo_id}/thumbnail": [{"at": "WAITING"}],
    "POST /v1/inbox:review": [{"json": {"photos": ["WAITING"], "decision": "reject"}}],
    "GET /v1/pile": [{}],
    "POST /v1/pile": [upload()],
    "POST /v1/pile:group": [{}],
    "POST /v1/pile:tick": [{"json": {"photos": ["PILED"], "ticked": True}}],
    "POST /v1/pile:postpone": [{"json": {"photos": ["PILED"]}}],
    "POST /v1/pile:file": [{"json": {"photos": ["PILED"], "landmark": "LANDMARK"}}],
    "POST /v1/pile:discard": [{"json": {"photos": ["PILED"]}}],
    "GET /v1/changes": [{}],
    "GET /v1/changes/{change_id}": [{"at": "CHANGE"}],
    "POST /v1/changes/{change_id}/undo": [{"at": "CHANGE"}],
    "POST /v1/landmarks:import": [{**LIST, "params": {"dry_run": True}}],
    "POST /v1/landmarks": [{"json": {"name": "Cathedral"}}],
    "POST /v1/photos:move": [{"json": {"photos": ["PHOTO"], "to": "NAME"}}],
    "POST /v1/photos:remove": [{"json": {"photos": ["PHOTO"]}}],
    "POST /v1/photos:erase": [{"json": {"photos": ["PHOTO"]}}, {"json": {"authors": ["AUTHOR"]}}],
    "POST /v1/landmarks/{landmark}/merge": [{"at": "LANDMARK", "json": {"into": "NAME"}}],
    "DELETE /v1/landmarks/{landmark}": [{"at": "NAME"}],
}


def filled(value, things):
    if isinstance(value, dict):
        return {key: filled(it, things) for key, it in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(filled(it, things) for it in value)
    if isinstance(value, bytes) and value.isascii():
        return filled(value.decode(), things).encode()
    return (
        re.sub("|".join(things), lambda it: things[it[0]], value)
        if isinstance(value, str)
        else value
    )


def ask(client, route, options, things, view):
    """The status and the text of the reply, or of the job that it starts."""
    method, path = route.split()
    options = filled(options, things)
    path = re.sub(r"\{\w+\}", options.pop("at", ""), path)
    if (field := options.pop("view", None)) == "google":
        image = {"content": base64.b64encode(view.read_bytes()).decode()}
        options["json"] = {
            "requests": [{"image": image, "features": [{"type": "LANDMARK_DETECTION"}]}]
        }
    elif field:
        options["files"] = {field: ("view.jpg", view.read_bytes())}
    reply = client.send(method, path, **options)
    is_job = reply.status_code == 202
    return reply.status_code, json.dumps(client.ended(reply.json())) if is_job else reply.text


def test_a_scoped_key_counts_only_its_own(served):
    north, curator = served.north, served.north.curator
    assert [it["own_id"] for it in north.app.call("GET", "/v1/landmarks")["items"]] == [
        "Northby-0",
        "Northby-1",
    ]
    overview = curator.call("GET", "/v1/overview")
    assert [overview[it] for it in ("landmarks", "photos", "negatives", "published")] == [
        2,
        9,
        0,
        None,
    ]
    totals = {"photos": 9, "landmarks": 2, "inbox": 1, "changes": 1, "jobs": 1, "field": 2}
    assert {it: curator.call("GET", f"/v1/{it}")["total"] for it in totals} == totals
    assert list(curator.call("GET", "/v1/field")["answers"].values()) == [{"named": 2}]
    assert list(served.admin.call("GET", "/v1/field")["answers"].values()) == [{"named": 4}]
    assert curator.call("GET", "/v1/audit")["photos"] == 9
    assert curator.call("GET", "/v1/pile")["groups"] == 1
    assert {it["landmarks"] for it in curator.call("GET", "/v1/landmarks:fields")["items"]} == {2}


def test_another_citys_photo_is_unknown_and_a_query_narrows_only_by_what_is_public(served):
    north, south, anyone = served.north, served.south, served.admin.new_app()
    own, foreign = north.views[0], south.views[0]
    assert north.app.recognize(own)["landmark"] == own.parent.name
    assert north.app.recognize(foreign)["landmark"] is None
    assert north.app.recognize(foreign, only=SOUTH)["candidates"] == []
    assert anyone.recognize(foreign)["landmark"] == foreign.parent.name
    assert anyone.recognize(foreign, only="CITY = northby")["landmark"] is None
    assert "published" in anyone.recognize(own, 403, only="keyholder=Anna")["error"]["message"]
    assert "FIELD=VALUE" in anyone.recognize(own, 400, only="Northby")["error"]["message"]


def test_a_curator_cannot_reach_over_the_border(served):
    curator, things = served.north.curator, served.north.things
    path = f"/v1/landmarks/{things['LANDMARK']}"
    for fields in ({"City": "Southby"}, {"City": ""}, {"city": "Southby"}):
        assert "'city'" in curator.refusal("PATCH", path, 403, json={"fields": fields})
    table = {"table": ("list.csv", b"name,city\nSpire,Southby\n")}
    curator.refusal("POST", "/v1/landmarks:import", 403, files=table)
    curator.refusal(
        "POST", "/v1/photos:move", 403, json={"photos": [things["PHOTO"]], "to": "_unknown"}
    )
    curator.refusal(
        "POST", "/v1/inbox:review", 403, json={"photos": [things["WAITING"]], "decision": "check"}
    )

    store = served.viewcone.store()
    taken = [
        ("photos", (f"{it}.jpg", store.original(served.south.things[it])))
        for it in ("PHOTO", "REMOVED", "PILED")
    ]
    job = curator.run("/v1/photos", files=taken, data={"landmark": "Copies", "restore": True})
    assert [it["error"] for it in job["failures"]] == ["this key cannot add that photo"] * 3
    curator.refusal(
        "POST", "/v1/photos:erase", 404, json={"photos": [served.south.things["PHOTO"]]}
    )

    namesake = curator.call("POST", "/v1/landmarks", 201, json={"name": "Southby mill"})
    assert namesake["fields"] == {"city": "Northby"} and namesake["photos"] == 0
    served.admin.call("PATCH", f"/v1/landmarks/{namesake['id']}", json={"name": "Mill"})


def test_no_route_shows_or_changes_anything_of_another_scope(served):
    admin, north, south = served.admin, served.north, served.south
    paths = admin.call("GET", "/openapi.json")["paths"]
    assert ROUTES.keys() == {f"{method.upper()} {path}" for path in paths for method in paths[path]}

    def outside():
        catalogue = read_catalogue(served.viewcone.store())
        own = {it["id"] for it in north.curator.call("GET", "/v1/landmarks")["items"]}
        landmarks = [it for it in catalogue.live_landmarks() if it.id not in own]
        photos = [it for it in catalogue.photos.values() if it.landmark not in own]
        lists = (
            south.curator.call("GET", f"/v1/{it}") for it in ("inbox", "pile", "changes", "jobs")
        )
        return landmarks, photos, list(catalogue.checks), admin.call("GET", "/v1/keys"), *lists

    before = outside()
    secrets = {"Southby", "SOUTHBY", *south.things.values(), *before[2]}
    secrets |= {it.id for it in (*before[0], *before[1])} | {it.name for it in before[0]}
    # A stray keeps the path that it came with, which has its first landmark's name in it.
    known = [it["photo"] for it in north.curator.call("GET", "/v1/photos")["items"]]
    nothing = {word: re.sub(r"[^\W_]", "0", it) for word, it in south.things.items()}
    for route, requests in ROUTES.items():
        for options in requests:
            for client in (north.app, north.curator):
                replies = []
                for things in (south.things, nothing, north.things):
                    status, text = ask(client, route, options, things, south.views[0])
                    given = (it for word, it in things.items() if word in str(options))
                    for echo in (*known, *sorted(given, key=len, reverse=True)):
                        text = text.replace(echo, "*")
                    assert status < 500 and not [it for it in secrets if it in text], (route, text)
                    replies.append((status, text if status >= 400 else None))
                is_about_one = any(word in str(options) for word in nothing)
                assert replies[0] == replies[1] or not is_about_one, route
    assert outside() == before
