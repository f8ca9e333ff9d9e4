"""Files from real cameras, through the commands."""

import pytest

from tests.cli.test_recognize import save_in_every_form
from tests.curation.curator import ask, ingest, train
from tests.product import REPOSITORY

DATA = REPOSITORY.parent / "shared" / "data"

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"the real photos are not in {DATA}")


def test_every_sample_is_inspected_ingested_and_answered(trained):
    samples = DATA / "formats"
    count = len(list(samples.iterdir())) - 1
    assert len(trained.json("inspect", samples)) == count
    assert trained.json("ingest", samples, "--landmark", "Samples")[0]["added"] == count
    assert sum("candidates" in answer for answer in trained.json("recognize", samples)) == count


def test_a_real_photo_gets_its_landmark_in_every_format_and_orientation(viewcone, tmp_path):
    landmarks = sorted((DATA / "stockholm" / "train").iterdir())[:3]
    (tmp_path / "train").mkdir()
    for landmark in landmarks:
        (tmp_path / "train" / landmark.name).symlink_to(landmark)
    viewcone.run("ingest", tmp_path / "train")
    viewcone.run("train", "--no-deep")
    photo = next((DATA / "stockholm" / "test" / landmarks[0].name).iterdir())
    answers = viewcone.json("recognize", save_in_every_form(photo, tmp_path / "forms"))
    assert [answer["landmark"] for answer in answers] == [landmarks[0].name] * 48


def test_a_catalogue_that_grew_by_other_buildings_does_not_name_their_neighbours(store):
    buildings = sorted((DATA / "stockholm" / "train").iterdir())
    for landmarks in (sorted(DATA.glob("oxford/test/[!_]*")), buildings[:5]):
        for folder in landmarks:
            ingest(store, folder, landmark=folder.name)
        train(store)
    answers = ask(store, sorted(DATA.glob("stockholm/test/*/*")))
    assert [answer.landmark for answer in answers[:5]] == [each.name for each in buildings[:5]]
    assert sum(bool(answer.landmark) for answer in answers[5:]) <= 1  # as after a full training
