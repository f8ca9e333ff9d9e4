"""Space is reclaimed without being asked for, and at no cost to what was promised."""

import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from tests.api.serving import Served
from tests.compatibility.test_old_stores import Recorded
from tests.curation.curator import ask, known
from tests.product import Viewcone, Worker, until
from tests.web.driving import new_landmark
from viewcone.coordinator.actions.recognition import QueryOptions, submit_recognition
from viewcone.coordinator.cli import upkeep
from viewcone.shared import hashes
from viewcone.shared.jobs import ledger
from viewcone.shared.models.manifest import load_manifest, save_manifest
from viewcone.shared.models.registry import REGISTRY, register
from viewcone.shared.photos.sources import Source
from viewcone.shared.store import keys
from viewcone.workers.reclaiming import Reclaimer

UNUSED = keys.original(hashes.photo_id(b"left behind"))
ALWAYS = {"VIEWCONE_RECLAIM_HOURS": "1e-9"}
EDIT = "keys", "add"


def having(viewcone, **variables):
    return Viewcone(viewcone.variables | variables)


def reclaims(viewcone, *command):
    """Whether this command, or else an edit, clears away an unused object."""
    backend = viewcone.store().backend
    backend.put(UNUSED, b"left behind")
    viewcone.run(*command or (*EDIT, keys.token()))
    return not backend.get(UNUSED)


def add_models(store, count, publish=True, days_ago=0):
    """Copies of the published model, which take no training."""
    original = REGISTRY.read(store).find(None)
    manifest, ids = load_manifest(store, original.id), [keys.token()[:12] for _ in range(count)]
    for id_ in ids:
        save_manifest(store, manifest.model_copy(update={"id": id_}))
        trained_at = datetime.now(UTC) - timedelta(days=days_ago)
        register(store, original.model_copy(update={"id": id_, "trained_at": trained_at}), publish)
    return ids


def models_of(viewcone):
    return {model["id"] for model in viewcone.json("models")}


def test_a_command_that_writes_reclaims_once_in_a_period(viewcone):
    assert [reclaims(viewcone), reclaims(viewcone)] == [True, False]
    assert reclaims(having(viewcone, **ALWAYS))
    assert not reclaims(having(viewcone, VIEWCONE_RECLAIM_HOURS="0"))


def test_no_query_listing_check_or_export_reclaims(trained, town, tmp_path):
    eager, photo = having(trained, **ALWAYS), known(town / "test")[0]
    for command in (
        ("recognize", photo),
        ("photos",),
        ("store", "check"),
        ("store", "export", tmp_path / "export"),
    ):
        assert not reclaims(eager, *command)
    export = Viewcone.embedded(tmp_path / "export", **ALWAYS)
    for command in (("recognize", photo), ("store", "check")):
        export.run(*command)
    assert (tmp_path / "export" / UNUSED).exists()
    trained.run("store", "export", tmp_path / "export")  # it is still an export


def test_a_training_that_displaces_a_model_reclaims_it_at_once(trained):
    store = trained.store()
    first, newer = REGISTRY.read(store).published, add_models(store, 2)
    trained.run("store", "reclaim")
    [report] = trained.json("train", "--method", "paper")
    assert models_of(trained) == {*newer, report["model"]} and first not in models_of(trained)
    for model in reversed(newer):
        assert model in trained.run("models", "rollback").stdout


def test_a_candidate_stays_for_the_undo_window(trained):
    store = trained.store()
    add_models(store, 1, publish=False, days_ago=8)
    candidates, published = add_models(store, 2, publish=False, days_ago=6), add_models(store, 3)
    assert reclaims(having(trained, **ALWAYS))
    assert models_of(trained) == {*candidates, *published}


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_releases_models_stay_until_they_are_reclaimed_by_hand(version, request):
    old = Recorded(version, "folder", request)
    eager = having(old.viewcone, VIEWCONE_KEEP_MODELS="0", **ALWAYS)
    before = models_of(eager)
    [report] = eager.json("train", "--method", "paper", "--seed", 7)
    assert reclaims(eager)
    assert models_of(eager) == {*before, report["model"]}
    old.check_answers()
    eager.run("store", "reclaim")
    assert models_of(eager) == {report["model"]}


def test_a_large_store_is_reclaimed_after_the_command_has_ended(trained, monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(upkeep, "MOST_PHOTOS_WAITED_FOR", 1)
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)))
    candidates = add_models(trained.store(), 4, publish=False)
    reclaims(having(trained, **ALWAYS))
    assert [process.wait() for process in started] == [0]
    assert not trained.store().has(UNUSED) and models_of(trained) > set(candidates)


def test_a_server_reclaims_and_a_command_keeps_what_the_server_promised(trained, tmp_path):
    store = trained.store()
    kept = add_models(store, 5)[1:]
    with Served(trained, tmp_path, VIEWCONE_KEEP_MODELS="3") as server:
        until(lambda: "reclaimed" in server.log.read_text(), 60)
        assert models_of(trained) == set(kept)
        new_landmark(server.admin, "Mill")
        removal = server.admin.send("DELETE", "/v1/landmarks/Mill").headers["Change-Id"]
        assert reclaims(having(trained, **ALWAYS))
        assert models_of(trained) == set(kept)
        assert server.admin.call("POST", f"/v1/changes/{removal}/undo")["undone"]
    trained.run("store", "check")


def test_a_server_leaves_an_earlier_releases_store_in_its_format(request):
    old = Recorded(2, "folder", request)
    reclaimer = Reclaimer(old.viewcone.settings, store := old.viewcone.store())
    store.backend.put(UNUSED, b"left behind")
    reclaimer.look()
    assert store.has(UNUSED) and old.formats() == {2}
    old.viewcone.run("store", "check")
    reclaimer.look()
    assert not store.has(UNUSED)
    reclaimer.close()  # as a server or a worker does when it stops


def test_a_worker_reclaims_and_its_clients_do_not(viewcone, redis_server, tmp_path):
    cluster = having(viewcone, VIEWCONE_BROKER=redis_server.url)
    assert not reclaims(cluster)
    with Worker(cluster, tmp_path / "worker"):
        until(lambda: not cluster.store().has(UNUSED), 60)


def test_only_the_newest_polled_queries_stay(trained, town, tmp_path):
    store = trained.store()

    def polled():
        job = submit_recognition(store, [Source("photo", bytes)], QueryOptions(), owner="an app")
        return ledger.cancel_job(store, job.id).id

    ask(store, known(town / "test")[:1])
    commands, queries = set(ledger.job_ids(store)), sorted(polled() for _ in range(5))
    with Served(trained, tmp_path, VIEWCONE_KEEP_ANSWERS="2"):
        until(lambda: set(ledger.job_ids(store)) == {*commands, *queries[-2:]}, 60)
