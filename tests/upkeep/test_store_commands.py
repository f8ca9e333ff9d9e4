import pytest

from tests.product import Viewcone
from viewcone.coordinator.actions.training import submit_training
from viewcone.shared import hashes
from viewcone.shared.config import TrainingOptions
from viewcone.shared.jobs.records import new_job_id
from viewcone.shared.store import keys
from viewcone.shared.store.store import Marker


def contents(viewcone):
    store = viewcone.store()
    every = [key for prefix in keys.LASTING for key in store.keys_under(prefix)]
    return {key: store.backend.get(key).data for key in every}


def test_a_store_moves_whole_to_s3_and_back(trained, minio_server, town, town_answers, tmp_path):
    Viewcone(trained.variables | minio_server.environment).run("store", "export", "s3://backup/a")
    restored = Viewcone.embedded(tmp_path / "restored", **minio_server.environment)
    restored.run("store", "import", "s3://backup/a")
    assert contents(restored) == contents(trained)
    assert restored.json("recognize", town / "test") == town_answers
    refusal = restored.run("store", "import", "s3://backup/a", status=1).stderr
    assert "already has a catalogue" in refusal


def test_importing_what_is_no_store_makes_none(viewcone, tmp_path):
    assert "no store at" in viewcone.run("store", "import", tmp_path / "typo", status=1).stderr
    assert not (tmp_path / "typo").exists()


@pytest.mark.parametrize("prefix", [keys.ORIGINALS, f"{keys.PARTS}dictionary/"])
def test_an_export_that_lacks_something_says_so(prefix, trained, tmp_path):
    lost = trained.store().keys_under(prefix)[0]
    trained.store().backend.delete(lost)
    assert lost in trained.run("store", "export", tmp_path / "backup", status=1).stderr


def test_check_mends_everything_but_an_original(trained, town, town_answers):
    before, store = contents(trained), trained.store()
    original = store.keys_under(keys.ORIGINALS)[0]
    dictionary = store.keys_under(f"{keys.PARTS}dictionary/")[0]
    for key in (original, dictionary, keys.CATALOGUE, keys.replica(keys.REGISTRY)):
        store.backend.put(key, before[key][:-2])
    [report] = trained.json("store", "check", status=1)
    assert len(report["faults"]) == 4
    assert [fault["key"] for fault in report["faults"] if not fault["mended"]] == [original]
    assert contents(trained) | {original: before[original]} == before
    trained.run("ingest", town / "train")
    trained.run("store", "check")
    assert contents(trained)[original] == before[original]


def test_reclaim_frees_only_what_nothing_uses(trained, town):
    store = trained.store()
    store.backend.put("holiday/photo.jpg", b"not ours")
    assert trained.json("store", "reclaim")[0]["objects"] == 0

    trained.run("landmarks", "remove", trained.json("landmarks")[0]["name"])
    trained.run("train", "--full")
    answers = trained.json("recognize", town / "test")
    [report] = trained.json("store", "reclaim", "--keep-models", 0)
    assert len(report["dropped_models"]) == 1
    kept = {photo["id"] for photo in trained.json("photos")}
    for prefix in (keys.ORIGINALS, keys.PER_PHOTO):
        assert set(map(keys.last_name, store.keys_under(prefix))) == kept
    assert len(store.keys_under(f"{keys.PARTS}phrases/")) == 3
    assert store.has("holiday/photo.jpg")
    trained.run("store", "check")
    assert trained.json("recognize", town / "test") == answers


def test_reclaim_spares_open_jobs_and_uploads(trained):
    store, upload = trained.store(), keys.UPLOADS + new_job_id()
    submit_training(store, TrainingOptions(seed=1))
    trained.run("landmarks", "remove", trained.json("landmarks")[0]["name"])
    store.save(upload, Marker(id="job"))
    store.backend.put(keys.original(hashes.photo_id(b"arriving")), b"arriving")
    assert trained.json("store", "reclaim")[0]["objects"] == 0
    store.backend.delete(upload)
    assert trained.json("store", "reclaim")[0]["objects"] == 1
