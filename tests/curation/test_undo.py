"""Previewing an ingest, and taking it back."""

import shutil
from types import SimpleNamespace

import pytest

from tests.curation.curator import ask, contents, id_of, ingest, known, label_of, table, train
from viewcone.coordinator.actions import photos
from viewcone.coordinator.actions.ingest import find_delivery, preview_ingest
from viewcone.coordinator.actions.listings import compare_models
from viewcone.coordinator.actions.undo import undo_ingest
from viewcone.coordinator.api.routes.models import compare_model
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.landmark_edits import remove_landmark
from viewcone.shared.catalogue.photo_edits import Credit
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import NotFoundError
from viewcone.shared.jobs import ledger
from viewcone.shared.models.registry import REGISTRY


@pytest.fixture
def delivery(town, tmp_path):
    """A new landmark, one more photo of an old one, and a photo that is in already."""
    old = known(town / "train")[0]
    shutil.copytree(town / "test" / "_unknown", tmp_path / "week" / "Annex")
    shutil.copytree(town / "test" / old.parent.name, tmp_path / "week" / old.parent.name)
    shutil.copy(old, tmp_path / "week" / old.parent.name / "again.jpg")
    return tmp_path / "week"


def standing(store):
    catalogue = read_catalogue(store)
    return dict(catalogue.photos), list(catalogue.live_landmarks()), set(catalogue.removed_photos)


def test_a_dry_run_stores_nothing_and_reports_what_the_ingest_then_does(town_store, delivery):
    (delivery / "Annex" / "cut.jpg").write_bytes(b"\xff\xd8\xff\xe0 not a picture")
    before = contents(town_store)
    preview = preview_ingest(town_store, find_delivery([delivery], None))
    assert contents(town_store) == before
    assert (preview.added, preview.already_in, len(preview.failures)) == (2, 1, 1)
    assert {(each.photos_before, each.photos_after) for each in preview.changes} == {(0, 1), (5, 6)}
    assert (
        preview.model_dump(exclude={"changes", "removals"})
        == ingest(town_store, delivery).result.model_dump()
    )


def test_an_undone_ingest_leaves_models_working_and_can_come_again(town_store, delivery):
    before, old_model = standing(town_store), REGISTRY.read(town_store).published
    job = ingest(town_store, delivery)
    new_model, annex = train(town_store).result.model, list((delivery / "Annex").iterdir())

    report = undo_ingest(town_store, job.id)
    assert (report.withdrawn, report.landmarks) == (2, ["Annex"])
    assert standing(town_store) == before
    assert all(each.landmark != "Annex" for each in ask(town_store, annex)[0].candidates)
    changes = compare_models(town_store, read_catalogue(town_store), old_model, new_model).changes
    assert "Annex" in [change.landmark for change in changes]
    with pytest.raises(NotFoundError, match="holds nothing"):
        undo_ingest(town_store, job.id)

    again = ingest(town_store, delivery).result
    assert (again.added, again.new_landmarks, again.respected) == (2, ["Annex"], {})
    assert ask(town_store, annex)[0].candidates[0].landmark == "Annex"


def test_undoing_a_table_reverts_its_changes_but_not_later_ones(town_store, town, tmp_path):
    first, *_, last = known(town / "train")
    header = ("path", "landmark", "landmark_id", "author", "licence", "lat", "lon")
    rows = [(path, last.parent.name, "L7", "Ada", "CC0", 1.5, 2.5) for path in (first, last)]
    before = standing(town_store)
    job = ingest(town_store, table(tmp_path / "fixes.csv", header, *rows))
    assert label_of(town_store, first) == last.parent.name
    photos.credit_photos(town_store, [id_of(last)], Credit(author="Grace"))

    assert undo_ingest(town_store, job.id).reverted == 2
    assert read_catalogue(town_store).photos[id_of(last)].details.author == "Grace"
    photos.credit_photos(town_store, [id_of(last)], Credit(author=""))
    assert standing(town_store) == before


def test_undoing_a_restore_takes_out_again_what_it_brought_back(town_store, town):
    first, *_, last = known(town / "train")
    photos.remove_photos(town_store, [id_of(first)])
    edit_catalogue(town_store, lambda draft: remove_landmark(draft, last.parent.name))
    before = standing(town_store)
    job = ingest(town_store, town / "train", restore=True)
    assert undo_ingest(town_store, job.id).withdrawn == job.result.added == 6
    assert standing(town_store) == before


def test_a_new_landmark_stays_if_a_later_ingest_gave_it_photos(store, town):
    first, second = known(town / "train")[:2]
    job = ingest(store, first, landmark="Annex")
    ingest(store, second, landmark="Annex")
    assert undo_ingest(store, job.id).landmarks == []
    assert label_of(store, second) == "Annex"


def test_the_command_previews_and_undoes(trained, town):
    strangers = town / "test" / "_unknown"
    assert "Would add 1 photo" in trained.run("ingest", strangers, "--dry-run").stdout
    assert "20 photos and 4 landmarks" in trained.run("ingest", "--undo", "last").stdout


def test_the_last_ingest_is_the_last_even_if_it_added_nothing(store, town):
    first, second = (ingest(store, town / "test") for _ in range(2))
    for _ in range(2):  # while its record is there, and once that has expired
        with pytest.raises(NotFoundError, match=f"last ingest, {second.id}.*{first.id}"):
            undo_ingest(store, "last")
        ledger.forget_job(store, second.id)
    assert len(read_catalogue(store).photos) == 5


def test_undoing_the_last_ingest_twice_takes_back_one(store, town):
    for path in known(town / "test")[:2]:
        ingest(store, path, landmark="Annex")
    undo_ingest(store, "last")
    with pytest.raises(NotFoundError, match="holds nothing"):
        undo_ingest(store, "last")
    assert len(read_catalogue(store).photos) == 1


def test_a_comparison_runs_from_the_published_model_to_the_other(trained, delivery):
    store = trained.store()
    published = REGISTRY.read(store).published
    ingest(store, delivery)
    candidate = train(store, publish=False).result.model
    server = SimpleNamespace(store=store)
    for comparison in (
        *trained.json("models", "compare", candidate),
        *trained.json("models", "compare", published, candidate),
        compare_model(candidate, server).model_dump(),
    ):
        assert (comparison["before"], comparison["after"]) == (published, candidate)
        assert all(it["photos_after"] > it["photos_before"] for it in comparison["changes"])
