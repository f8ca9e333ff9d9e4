import shutil

import pytest
from PIL import Image

from tests.conftest import TOWN_SIZE
from viewcone.coordinator.demo.town import plan_town, write_town
from viewcone.shared.config import DEFAULT, PRESETS, DecisionConfig, Method, TrainingOptions
from viewcone.shared.models.manifest import load_manifest, save_manifest
from viewcone.shared.models.snapshots import load_spec
from viewcone.shared.store import keys

FROZEN_STAGES = {"codebook", "topics"}


def last_stages(viewcone):
    return {name: stage["total"] for name, stage in viewcone.json("jobs")[0]["stages"].items()}


def test_retraining_redoes_only_the_changed_landmark(trained, town, town_answers):
    first_model = town_answers[0]["model"]
    assert trained.json("train")[0]["model"] == first_model
    assert last_stages(trained) == {}

    folder = min((town / "test").iterdir())
    trained.run("ingest", folder, "--landmark", folder.name)
    second_model = trained.json("train")[0]["model"]
    stages = last_stages(trained)
    assert (stages["phrases"], stages["classifiers"]) == (1, 1)
    assert not FROZEN_STAGES & stages.keys()
    [comparison] = trained.json("models", "compare", first_model[:6], second_model)
    assert comparison["same_frozen_parts"]
    assert comparison["changes"] == [
        {"landmark": folder.name, "photos_before": 5, "photos_after": 6}
    ]

    trained.run("train", "--full")
    assert last_stages(trained).keys() >= FROZEN_STAGES
    assert second_model in trained.run("models", "rollback").stdout


def test_new_landmarks_join_until_the_frozen_parts_are_outgrown(trained, tmp_path):
    def train_with(buildings, folder):
        write_town(folder, buildings, train=5, test=1, size=TOWN_SIZE)
        trained.run("ingest", folder / "train")
        store, model = trained.store(), trained.json("train")[0]["model"]
        return load_spec(store, load_manifest(store, model).spec)

    newcomer, *later = plan_town(7)[4:]
    assert len(train_with([newcomer], tmp_path / "one").frozen.landmarks) == 4
    assert trained.json("recognize", tmp_path / "one" / "test")[0]["landmark"] == newcomer.name
    assert len(train_with(later, tmp_path / "more").frozen.landmarks) == 7


@pytest.mark.parametrize("method", sorted({TrainingOptions().method, Method.PAPER}))
def test_the_smallest_catalogues_work(viewcone, town, tmp_path, method):
    blank = tmp_path / "blank.png"
    Image.new("L", (200, 150), 128).save(blank)
    viewcone.run("ingest", blank, "--landmark", "Fog")
    viewcone.run("train", "--method", method, "--no-deep")
    assert viewcone.json("recognize", blank)[0]["landmark"] is None

    photo = shutil.copy(next((town / "train").rglob("*.jpg")), tmp_path)
    viewcone.run("ingest", photo, "--landmark", "Hall")
    viewcone.run("train", "--method", method, "--no-deep")
    assert viewcone.json("recognize", photo)[0]["landmark"] == "Hall"


def test_a_photo_that_is_lost_is_named_and_an_ingest_brings_it_back(trained, town):
    photo = trained.json("photos")[0]
    trained.store().backend.put(keys.original(photo["id"]), b"damaged")
    trained.store().backend.delete_under(keys.PER_PHOTO)
    [report] = trained.json("train", "--seed", 1, status=1)
    assert (report["photos"], report["published"]) == (19, True)
    assert [failure["photo"] for failure in report["failures"]] == [photo["photo"]]
    trained.run("ingest", town / "train")
    assert trained.json("train", "--seed", 1)[0]["photos"] == 20


def test_a_model_is_mended_though_its_stages_have_changed(trained, town, town_answers):
    store = trained.store()
    manifest = load_manifest(store, town_answers[0]["model"])
    older = {role: [key[:-4] + "0000" for key in parts] for role, parts in manifest.parts.items()}
    for role, parts in older.items():
        for then, now in zip(parts, manifest.parts[role], strict=True):
            store.backend.put(then, store.backend.get(now).data)
            store.backend.delete(now)
    save_manifest(store, manifest.model_copy(update={"parts": older}))
    store.backend.delete(older["vocabulary"][0])
    assert trained.json("recognize", town / "test") == town_answers
    assert "built again" in trained.run("store", "check", status=1).stdout
    assert "0 faults" in trained.run("store", "check").stdout


def test_a_model_is_mended_without_a_photo_that_was_erased(trained, town):
    trained.run("photos", "erase", min(town.glob("train/*/*")))
    trained.store().backend.delete_under(keys.PARTS + "codebook/")
    for answer in trained.json("recognize", town / "test"):
        assert (answer["landmark"] or "_unknown") in answer["photo"]


def test_a_model_answers_by_the_configuration_that_it_recorded(
    trained, town, town_answers, monkeypatch
):
    never = DecisionConfig(threshold_odds=1e300, local_threshold_odds=1e300)
    monkeypatch.setitem(PRESETS, Method.DEFAULT, DEFAULT.model_copy(update={"decision": never}))
    assert trained.json("recognize", town / "test") == town_answers
    assert trained.json("train")[0]["model"] != town_answers[0]["model"]
    assert {answer["landmark"] for answer in trained.json("recognize", town / "test")} == {None}
