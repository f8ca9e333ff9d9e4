"""The default recogniser, through the command."""

import shutil

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from tests.product import Viewcone
from viewcone.coordinator.demo.town import plan_town, write_town
from viewcone.shared.config import DEFAULT, PRESETS, CoarseConfig, Method
from viewcone.shared.features.sift import Sift
from viewcone.shared.photos import views


def shown(answer):
    return answer["photo"].split("/")[-2]


def test_context_tells_identical_buildings_apart(viewcone, tmp_path):
    twins = plan_town(2, look_alikes=1)
    write_town(tmp_path / "town", twins, train=4, test=3, size=(400, 300))
    viewcone.run("ingest", tmp_path / "town/train")
    viewcone.run("train", "--no-deep")
    located = viewcone.json("recognize", tmp_path / "town/test")
    assert [answer["landmark"] for answer in located] == [shown(answer) for answer in located]
    # The same pixels, taken at the other twin, show the other twin.
    for twin in twins:
        there = "--lat", twin.latitude, "--lon", twin.longitude
        moved = viewcone.json("recognize", tmp_path / "town/test", *there)
        assert {answer["landmark"] for answer in moved} == {twin.name}


def test_a_clear_match_beats_a_wrong_position(trained_once, town):
    elsewhere = plan_town(4)[0]
    there = "--lat", elsewhere.latitude, "--lon", elsewhere.longitude
    for answer in trained_once.json("recognize", town / "test", *there):
        assert (answer["landmark"] or "_unknown") == shown(answer)


def test_an_answer_names_its_reference_and_outline(town_answers):
    for answer in town_answers:
        if shown(answer) == "_unknown":
            assert answer["landmark"] is answer["reference"] is answer["outline"] is None
            assert answer["candidates"]
        else:
            assert shown(answer) in answer["reference"]["source"]
            assert answer["matches"] > 20
            assert np.all(np.ptp(answer["outline"], axis=0) > 50)


@pytest.mark.parametrize("larger", [0, 1])
def test_the_more_prominent_of_two_landmarks_is_first(trained_once, town, tmp_path, larger):
    photos = [town / "test" / building.name / "00.jpg" for building in plan_town(2)]
    both = Image.new("RGB", (2000, 900), "grey")
    both.paste(Image.open(photos[larger]).resize((1200, 900)), (0, 0))
    both.paste(Image.open(photos[1 - larger]).resize((800, 600)), (1200, 300))
    both.save(tmp_path / "both.jpg")
    (answer,) = trained_once.json("recognize", tmp_path / "both.jpg")
    first, second = answer["visible"]
    assert answer["visible"] == answer["candidates"][:2]
    assert min(first["score"], second["score"]) > 0.9
    assert first["landmark"] == answer["landmark"] == photos[larger].parent.name
    assert second["landmark"] == photos[1 - larger].parent.name
    assert max(x for x, _ in first["outline"]) < 1200 < min(x for x, _ in second["outline"])


def test_strictness_moves_the_threshold(trained_once, town):
    def named(strictness):
        viewcone = Viewcone({**trained_once.variables, "VIEWCONE_STRICTNESS": strictness})
        return [bool(answer["landmark"]) for answer in viewcone.json("recognize", town / "test")]

    assert all(named("0")) and not all(named("1"))


def test_negatives_make_a_look_alike_unknown(viewcone, town, tmp_path, monkeypatch):
    name = plan_town(1)[0].name
    shutil.copytree(town / "train", tmp_path / "train")
    (tmp_path / "train" / name).rename(tmp_path / "train/_unknown")
    shutil.move(
        tmp_path / "train/_unknown/00.jpg", tmp_path / "train" / plan_town(2)[1].name / "x.jpg"
    )
    viewcone.run("ingest", tmp_path / "train")
    viewcone.run("train", "--no-deep")
    (answer,) = viewcone.json("recognize", town / "test" / name)
    assert answer["landmark"] is None

    # The coarse pass has few features. In full detail, the misfiled photo matches very well.
    in_full = {"coarse": CoarseConfig(features=DEFAULT.features)}
    monkeypatch.setitem(PRESETS, Method.DEFAULT, DEFAULT.model_copy(update=in_full))
    viewcone.run("train", "--full")
    (answer,) = viewcone.json("recognize", town / "test" / name)
    assert answer["landmark"] is None
    assert answer["candidates"][0]["matches"] > 20


def test_a_blank_photo_is_unknown_and_every_answer_gets_a_picture(trained_once, town, tmp_path):
    Image.new("RGB", (1, 1)).save(tmp_path / "00.png")
    paths = tmp_path / "00.png", town / "test" / plan_town(1)[0].name
    blank, known = trained_once.json("recognize", *paths, "--explain", tmp_path / "why")
    assert blank["landmark"] is None
    assert len(known["explanation"]["matches"]) == known["matches"]
    assert known["explanation"]["phrases"]
    assert [Image.open(path).format for path in (tmp_path / "why").iterdir()] == ["PNG"] * 2


def test_a_catalogue_of_one_blank_photo_trains_and_names_nothing(viewcone, town, tmp_path):
    Image.new("RGB", (64, 64)).save(tmp_path / "blank.png")
    viewcone.run("ingest", tmp_path / "blank.png", "--landmark", "Fog")
    viewcone.run("train", "--no-deep")
    assert {answer["landmark"] for answer in viewcone.json("recognize", town / "test")} == {None}


def test_only_a_photo_that_leaves_doubt_is_looked_at_closely(
    trained_once, town, tmp_path, monkeypatch
):
    sides, extract = [], Sift.extract
    monkeypatch.setattr(
        Sift, "extract", lambda it, grey: sides.append(max(grey.shape)) or extract(it, grey)
    )
    clear = Image.open(town / "test" / (name := plan_town(1)[0].name) / "00.jpg")
    far = Image.new("RGB", (640, 480))
    far.paste(Image.open(town / "test" / "_unknown" / "00.jpg").resize(far.size))
    far.paste(clear.resize((200, 150)), (300, 200))
    for photo, named, longest in ((clear, name, 320), (far, name, 640)):
        photo.save(tmp_path / "photo.png")
        [answer] = trained_once.json("recognize", tmp_path / "photo.png")
        assert (answer["landmark"], max(sides)) == (named, longest)


def test_a_heic_is_settled_by_its_preview_or_else_decoded_once(
    trained_once, town, tmp_path, monkeypatch
):
    sides, decode = [], views.decode_colour
    monkeypatch.setattr(
        views, "decode_colour", lambda data, side: sides.append(side) or decode(data, side)
    )
    name = plan_town(1)[0].name
    for folder, decoded in ((name, [320]), ("_unknown", [320, 320, 640])):
        heif = pillow_heif.from_pillow(
            Image.open(town / "test" / folder / "00.jpg").resize((800, 600))
        )
        heif.info["thumbnails"] = [320]
        heif.save(tmp_path / "photo.heic", quality=70, enc_params={"preset": "ultrafast"})
        [answer] = trained_once.json("recognize", tmp_path / "photo.heic")
        assert (answer["landmark"] or "_unknown", sides) == (folder, decoded)
        assert not answer["landmark"] or np.ptp(answer["outline"], axis=0)[0] > 400
