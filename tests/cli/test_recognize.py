import csv
import io
from pathlib import Path

import pillow_heif
import pytest
from PIL import Image

from viewcone.coordinator.demo.town import plan_town
from viewcone.shared.store import keys

pillow_heif.register_heif_opener()

# What a camera does to an upright picture when it records each EXIF orientation.
AS_STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def known(answers):
    return [answer for answer in answers if "_unknown" not in answer["photo"]]


def save_in_every_form(photo, folder):
    upright = Image.open(photo).convert("RGB")
    folder.mkdir()
    for orientation in range(1, 9):
        stored = upright.transpose(AS_STORED[orientation]) if orientation > 1 else upright.copy()
        stored.info.clear()
        exif = Image.Exif()
        exif[0x0112] = orientation
        for suffix, options in {
            "jpg": {},
            "png": {"compress_level": 1},
            "tif": {},
            "webp": {"method": 0},
            "avif": {"speed": 10},
            "heic": {"enc_params": {"preset": "ultrafast"}},
        }.items():
            stored.save(folder / f"{orientation}.{suffix}", exif=exif.tobytes(), **options)
    return folder


def test_unseen_views_are_named(town_answers):
    for answer in known(town_answers):
        assert answer["landmark"] == Path(answer["photo"]).parent.name
        assert answer["candidates"][0]["landmark"] == answer["landmark"]
        assert 0.5 < answer["confidence"] <= 1


def test_every_format_and_orientation_gets_the_same_landmark(trained, town_answers, tmp_path):
    answer = known(town_answers)[0]
    answers = trained.json("recognize", save_in_every_form(answer["photo"], tmp_path / "forms"))
    assert [each["landmark"] for each in answers] == [answer["landmark"]] * 48


def test_a_bad_photo_fails_alone_and_no_query_is_kept(trained, town_answers, tmp_path):
    good, bad = known(town_answers)[0], tmp_path / "bad.jpg"
    bad.write_text("not a photo")
    answers = trained.json("recognize", bad, good["photo"], tmp_path / "absent.jpg", status=1)
    assert [sorted(answer) for answer in answers[::2]] == [["error", "photo"]] * 2
    assert answers[1] == good
    assert trained.store().keys_under(keys.JOB_WORK) == []


def test_a_detached_job_runs_without_any_worker(trained, town, town_answers):
    job = trained.run("recognize", town / "test", "--detach").stdout.strip()
    assert trained.json("jobs", "wait", job) == town_answers


def test_catalogue_edits_apply_to_a_model_at_once(trained, town, town_answers, tmp_path):
    renamed, joining, staying, removed = (answer["landmark"] for answer in known(town_answers))
    trained.run("landmarks", "rename", renamed, "=1+1")
    trained.run("landmarks", "describe", "=1+1", "opens=9 = early")
    trained.run("landmarks", "merge", joining, staying)
    trained.run("landmarks", "remove", removed)

    answers = known(trained.json("recognize", town / "test", "--csv", tmp_path / "out.csv"))
    assert [answer["landmark"] for answer in answers[:3]] == ["=1+1", staying, staying]
    assert answers[0]["fields"] == {"opens": "9 = early"}
    assert answers[0]["landmark_id"] == known(town_answers)[0]["landmark_id"]
    assert {each["landmark"] for answer in answers for each in answer["candidates"]} <= {
        "=1+1",
        staying,
    }
    rows = csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig")))
    assert next(rows)["landmark"] == "'=1+1"

    assert "was removed" in trained.run("ingest", town / "train").stdout
    assert [landmark["photos"] for landmark in trained.json("landmarks")] == [5, 10]


@pytest.mark.parametrize("suffix", ["csv", "geojson"])
def test_landmarks_survive_export_and_import(trained, tmp_path, suffix):
    name = trained.json("landmarks")[0]["name"]
    trained.run("landmarks", "place", name, "--lat", -33.5, "--lon", -70.25)
    before = trained.json("landmarks")
    trained.run("landmarks", "export", tmp_path / f"landmarks.{suffix}")
    assert (
        trained.json("landmarks", "import", tmp_path / f"landmarks.{suffix}")[0]["unchanged"] == 4
    )
    assert trained.json("landmarks") == before


def test_the_papers_viewcone_rules_out_what_is_behind_the_camera(trained, town):
    trained.run("train", "--method", "paper")
    seen, other = plan_town(4)[:2]
    photo = town / "test" / seen.name / "00.jpg"
    south_of_other = ["--lat", other.latitude - 0.0005, "--lon", other.longitude, "--heading", 0]
    [misled] = trained.json("recognize", photo, *south_of_other)
    assert seen.name not in [candidate["landmark"] for candidate in misled["candidates"]]
    [by_content] = trained.json("recognize", photo, *south_of_other, "--no-context")
    assert (by_content["landmark"], by_content["context"]) == (seen.name, "not used")


def test_evaluate_scores_and_draws(trained, town, tmp_path):
    [scores] = trained.json("evaluate", town / "test", "--pictures", tmp_path / "pictures")
    assert (scores["known"], scores["top1"], scores["strangers"]) == (4, 1, 1)
    assert [landmark["named_rightly"] for landmark in scores["landmarks"]] == [1] * 4
    assert Image.open(tmp_path / "pictures" / "confusion.png").width > 400
