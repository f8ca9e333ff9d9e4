"""The inbox and the pile keep their decisions on the server, in the one list of changes."""

import time

import pytest

from tests.api.fixtures import server_fixture
from tests.web.driving import new_landmark, send_feedback, speck
from viewcone.shared.feedback import inbox
from viewcone.shared.store import keys

served = server_fixture("trained_once")


def mentions(store, text):
    return [it.key for it in store.entries("") if text.encode() in store.backend.get(it.key).data]


def test_a_rejected_photo_can_come_back_for_ten_minutes(served, admin, app, view, monkeypatch):
    store = served.viewcone.store()
    send_feedback(app, view, right="true")
    send_feedback(app, view, right="false", landmark="_unknown")
    [item] = admin.call("GET", "/v1/inbox")["items"]
    assert item["visitor"] == {"landmark": None, "landmark_id": None}  # the last verdict

    def rejected():
        review = {"photos": [item["id"]], "decision": "reject"}
        return f"/v1/changes/{admin.call('POST', '/v1/inbox:review', json=review)['change']}"

    first = rejected()
    served.viewcone.run("store", "reclaim")
    assert admin.call("POST", f"{first}/undo")["undone"]
    assert admin.call("GET", "/v1/inbox")["items"] == [item]
    second, later = rejected(), time.time() + inbox.UNDO_S + 1
    monkeypatch.setattr(inbox.time, "time", lambda: later)
    inbox.delete_reviewed(store)
    monkeypatch.undo()
    assert not store.keys_under(keys.INBOX)
    assert admin.call("GET", second)["photos"] == []
    assert "deleted" in admin.refusal("POST", f"{second}/undo", 409)


def test_the_pile_is_sent_in_parts_and_reclaim_and_erasure_know_of_it(served, admin):
    store, photos = served.viewcone.store(), [speck() for _ in range(3)]
    for number, photo in enumerate([*photos, photos[0]]):
        report = admin.call("POST", "/v1/pile", files={"photos": (f"private {number}.jpg", photo)})
    assert (report["added"], report["already_in"]) == (0, 1)
    served.viewcone.run("store", "reclaim")
    assert admin.call("GET", "/v1/pile") == {"ungrouped": 3, "groups": 0, "first": None}
    admin.run("/v1/pile:group")
    kept, left, erased = (it["id"] for it in admin.call("GET", "/v1/pile")["first"]["photos"])

    filing = {"photos": [kept], "new_landmark": "Obelisk"}
    assert [admin.call("POST", "/v1/pile:file", json=filing)["added"] for _ in "12"] == [1, 0]
    admin.call("POST", "/v1/pile:discard", json={"photos": [left, erased]})
    admin.call("POST", "/v1/photos:erase", json={"photos": [erased]})
    discarding, adding = admin.call("GET", "/v1/changes?limit=2")["items"]
    assert adding["summary"] == "added 1 photo to Obelisk"
    assert [it["photo"] for it in discarding["photos"]] == ["private 1.jpg"]
    assert admin.send("GET", f"/{discarding['photos'][0]['thumbnail']}").ok
    assert not mentions(store, "private 2") and not store.has(keys.original(erased))

    served.viewcone.variables["VIEWCONE_JOB_DAYS"] = "1e-9"
    served.viewcone.run("store", "reclaim")
    del served.viewcone.variables["VIEWCONE_JOB_DAYS"]
    assert [store.has(keys.original(it)) for it in (kept, left)] == [True, False]


def test_a_repeat_with_its_idempotency_key_is_made_once(admin):
    new_landmark(admin, "Once")
    replies = [
        admin.send("DELETE", "/v1/landmarks/Once", headers={"Idempotency-Key": key})
        for key in "aab"
    ]
    assert [it.status_code for it in replies] == [200, 200, 404]
    assert replies[0].headers["Change-Id"] == replies[1].headers["Change-Id"]


def test_a_position_is_read_as_in_a_table_and_a_translation_needs_its_language(admin):
    path = f"/v1/landmarks/{new_landmark(admin, 'Typed', 1)['id']}"
    placed = admin.call("PATCH", path, json={"position": "59°19′48″N 18°4′12″W"})
    assert (placed["latitude"], placed["longitude"]) == pytest.approx((59.33, -18.07))
    assert admin.call("PATCH", path, json={"position": ""})["latitude"] is None
    assert "needs its language" in admin.refusal(
        "PATCH", path, 400, json={"fields": {"name:": "x"}}
    )
