"""DINOv2 with its real weights, which the first of these tests downloads."""

import shutil

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file, save_file

from tests.api.serving import Served, new_view
from tests.product import REPOSITORY, Viewcone
from viewcone.shared.config import DEFAULT_WEIGHTS
from viewcone.shared.features.embedding import embed_photo
from viewcone.shared.features.extractors import global_extractor
from viewcone.shared.features.weights import PINNED, PINNED_REVISION, fetch_weights
from viewcone.shared.store import keys


@pytest.fixture
def offline(viewcone, tmp_path):
    """The same installation, on a machine that has neither the hub nor its cache."""
    cache = str(tmp_path / "hub")
    return Viewcone(
        viewcone.variables | {"HF_HUB_OFFLINE": "1", "HF_HOME": cache, "HF_HUB_CACHE": cache}
    )


@pytest.fixture
def photos(viewcone, town):
    viewcone.run("ingest", *sorted(town.glob("train/*/00.jpg"))[:1], "--landmark", "Hall")


def deep_of(viewcone):
    return next(model for model in viewcone.json("models") if model["published"])["recipe"]["deep"]


def test_eight_bit_arithmetic_keeps_the_embedding_and_views_of_a_building_are_nearest(town):
    _, tensors = fetch_weights(DEFAULT_WEIGHTS)
    quick, exact = global_extractor(tensors, PINNED.digest), global_extractor(tensors, "any other")
    photos = [path.read_bytes() for path in sorted(town.glob("train/*/0[01].jpg"))]
    vectors = np.array([embed_photo(photo, quick).vector for photo in photos])
    assert 0.97 < vectors[0] @ embed_photo(photos[0], exact).vector < 1
    assert (vectors[::2] @ vectors[1::2].T).argmax(axis=1).tolist() == [0, 1, 2, 3]


def test_a_first_training_stores_the_weights_and_nothing_needs_the_hub_again(
    viewcone, offline, photos, town
):
    viewcone.run("train")
    viewcone.run("store", "reclaim")
    offline.run(
        "ingest", town / "train" / new_view(town).parent.name / "01.jpg", "--landmark", "Hall"
    )
    assert "learned features" not in offline.run("train").stderr
    assert deep_of(viewcone) == PINNED.model_dump()
    assert offline.json("recognize", new_view(town))[0]["landmark"] == "Hall"

    viewcone.store().backend.delete_under(keys.WEIGHTS)
    assert "cannot fetch the weights" in offline.run("train", status=1).stderr
    assert deep_of(viewcone)
    assert viewcone.json("recognize", new_view(town))[0]["landmark"] == "Hall"


def test_without_the_hub_a_training_says_what_it_lacks_and_the_next_takes_it(
    viewcone, offline, photos
):
    assert "cannot fetch the weights" in offline.run("train", "--deep", status=1).stderr
    said = " ".join(offline.run("train").stderr.split())
    assert "without learned features" in said and "--weights FOLDER" in said
    assert not deep_of(viewcone)
    viewcone.run("train")
    assert deep_of(viewcone)


def test_turning_them_down_lasts_until_they_are_asked_for(viewcone, photos, tmp_path):
    plain = viewcone.json("train", "--no-deep")[0]["model"]
    assert viewcone.json("train")[0]["model"] == plain
    assert not viewcone.store().keys_under(keys.WEIGHTS)
    deep = viewcone.json("train", "--deep")[0]["model"]
    with Served(viewcone, tmp_path) as server:
        for asked, model in [
            ({}, deep),
            ({"deep": False}, plain),
            ({}, plain),
            ({"deep": True}, deep),
        ]:
            assert server.admin.run("/v1/models", json=asked)["result"]["model"] == model != ""
    assert deep != plain


def test_a_model_keeps_to_the_weights_that_a_folder_held(viewcone, photos, town, tmp_path):
    tensors = load_file(
        hf_hub_download(DEFAULT_WEIGHTS, "model.safetensors", revision=PINNED_REVISION)
    )
    (folder := tmp_path / "weights").mkdir()
    shallow = {
        name: each for name, each in tensors.items() if "layer.1" not in name or "layer.1." in name
    }
    save_file(shallow, folder / "model.safetensors")
    model = viewcone.json("train", "--deep", "--weights", folder)[0]["model"]
    save_file(tensors, folder / "model.safetensors")
    assert viewcone.json("train")[0]["model"] == model

    viewcone.store().backend.delete_under(keys.WEIGHTS)
    refused = viewcone.run("recognize", new_view(town), status=1, own_process=True)
    assert "not those that the model was trained with" in " ".join(refused.stderr.split())
    shutil.rmtree(folder)
    folder.mkdir()
    assert "cannot read the weights" in viewcone.run("train", "--weights", folder, status=1).stderr


def test_two_packages_of_the_runtime_are_refused(viewcone, photos, tmp_path):
    (package := tmp_path / "packages" / "onnxruntime_gpu-1.0.dist-info").mkdir(parents=True)
    (package / "METADATA").write_text("Name: onnxruntime-gpu\nVersion: 1.0\n")
    with_both = Viewcone(viewcone.variables | {"PYTHONPATH": f"{REPOSITORY}:{package.parent}"})
    assert "uninstall both" in " ".join(with_both.run("train", status=1).stderr.split())
