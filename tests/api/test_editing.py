"""Stale changes are refused, and removals can be undone for as long as is said."""

from tests.api.serving import Served
from tests.web.driving import new_landmark
from viewcone.shared.store import keys


def test_a_stale_version_changes_nothing(admin):
    path = f"/v1/landmarks/{new_landmark(admin, 'Stale', 1)['id']}"
    [photo] = admin.call("GET", "/v1/photos?landmark=Stale")["items"]
    for address, change in ((f"/v1/photos/{photo['id']}", "author"), (path, "name")):
        reply = admin.send("GET", address)
        assert reply.headers["Cache-Control"] == "no-store"
        seen = {"If-Match": f'"other", W/{reply.headers["ETag"]}'}
        now = admin.call("PATCH", address, json={change: "First"}, headers=seen)
        admin.refusal("PATCH", address, 412, json={change: "Second"}, headers=seen)
        admin.refusal("PATCH", address, 400, json={change: "Third", "own_id": "x" * 999})
        assert admin.call("GET", address) == now
    admin.refusal("DELETE", path, 412, headers=seen)
    admin.refusal("POST", f"{path}/merge", 412, json={"into": "x"}, headers=seen)
    admin.refusal("POST", "/v1/models:rollback", 412, headers=seen)
    admin.call("DELETE", path, headers={"If-Match": f'"{now["version"]}"'})


def test_reclaim_spares_a_removal_until_its_window_closes(viewcone, tmp_path):
    with Served(viewcone, tmp_path) as server:
        admin, store = server.admin, viewcone.store()
        new_landmark(admin, "Mill")
        first = admin.send("DELETE", "/v1/landmarks/Mill").headers["Change-Id"]
        viewcone.run("store", "reclaim")
        assert admin.call("POST", f"/v1/changes/{first}/undo")["undone"]
        [photo, _] = admin.call("GET", "/v1/photos?landmark=Mill")["items"]
        assert admin.send("GET", f"/v1/photos/{photo['id']}/thumbnail").ok
        second = admin.send("DELETE", "/v1/landmarks/Mill").headers["Change-Id"]
        *removals, ingest = admin.call("GET", "/v1/changes")["items"]
        assert [it["id"] for it in removals] == [second, first]
        assert ingest["summary"] == "added 2 photos to Mill"
        viewcone.variables["VIEWCONE_JOB_DAYS"] = "1e-9"
        viewcone.run("store", "reclaim")
        assert not store.keys_under(keys.ORIGINALS)
        assert "too old" in admin.refusal("POST", f"/v1/changes/{second}/undo", 404)
