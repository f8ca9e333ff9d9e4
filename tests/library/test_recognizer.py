import subprocess
import sys

import pytest

from tests.api.serving import new_view
from tests.product import REPOSITORY
from viewcone import Recognizer, ViewconeError


def without_model(answer):
    return {name: value for name, value in answer.items() if name != "model"}


def test_its_answers_are_the_commands_also_once_saved_and_loaded(
    recognizer, town_answers, tmp_path
):
    (tmp_path / "notes.txt").write_text("mine")
    for _ in "12":
        recognizer.save(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "notes.txt",
        "recognizer.safetensors",
    ]
    for each in (recognizer, Recognizer.load(tmp_path)):
        for expected in town_answers:
            answer = each.recognize(expected["photo"]).model_dump(mode="json")
            assert without_model(answer) == without_model(expected)


@pytest.mark.parametrize("options", [{}, {"method": "paper"}, {"method": "paper-2012"}])
def test_it_learns_from_pairs_of_bytes_and_names(town, tmp_path, options):
    pairs = [
        (path.read_bytes(), f" {path.parent.name}") for path in town.glob("train/*/0[012].jpg")
    ]
    Recognizer.fit([*pairs, pairs[0], (town / "test/_unknown/00.jpg", None)], **options).save(
        tmp_path
    )
    view = new_view(town)
    assert Recognizer.load(tmp_path).recognize(view.read_bytes()).landmark == view.parent.name


def test_bad_input_is_refused_with_its_cause(recognizer, town, tmp_path):
    view = new_view(town)
    (tmp_path / "recognizer.safetensors").write_bytes(b"cut short")
    for cause, action in {
        "nowhere: no such file": lambda: Recognizer.fit(tmp_path / "nowhere"),
        "no photo of any landmark": lambda: Recognizer.fit([(view, "_unknown")]),
        "under 'A' and 'B'": lambda: Recognizer.fit([(view, "A"), (view, "B")], deep=False),
        "safetensors: not a JPEG": lambda: recognizer.recognize(
            tmp_path / "recognizer.safetensors"
        ),
        "one of default": lambda: Recognizer.fit(town / "train", method="best"),
        "without a longitude": lambda: recognizer.recognize(view, latitude=47),
        "no whole recogniser": lambda: Recognizer.load(tmp_path),
    }.items():
        with pytest.raises(ViewconeError, match=cause):
            action()


UNTOUCHED = """
import os, sys, warnings
# What these do as they are imported is their own affair.
import cv2, huggingface_hub.file_download, numba, onnx, scipy.spatial, sklearn.svm
from PIL import Image
from threadpoolctl import threadpool_info

def state():
    threads = cv2.getNumThreads(), {it["filepath"]: it["num_threads"] for it in threadpool_info()}
    silenced = [each for each in warnings.filters if "PIL" in str(each)]
    return dict(os.environ), threads, silenced, Image.MAX_IMAGE_PIXELS, "HEIF" in Image.OPEN

before = state()
import viewcone
viewcone.Recognizer.fit([(sys.argv[1], "Hall")], deep=True).recognize(sys.argv[1])
assert state() == before
assert not [name for name in sys.modules if name.endswith((".store", ".jobs", "celery", "torch"))]
"""


def test_it_changes_nothing_of_its_process_and_leaves_no_telemetry(viewcone, town, tmp_path):
    from huggingface_hub import constants

    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "HF_HOME": constants.HF_HOME}
    environment = {
        name: it
        for name, it in viewcone.environment.items()
        if "THREADS" not in name and name != "CI"
    }
    command = [sys.executable, "-c", UNTOUCHED, new_view(town)]
    subprocess.run(command, env=environment | home, cwd=REPOSITORY, check=True)
    assert not list(tmp_path.rglob("*onnxruntime*"))
