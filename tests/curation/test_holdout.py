"""Splitting the catalogue, and what an evaluation reports."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from tests.curation.curator import altered, finish, ingest, known, smaller
from viewcone.coordinator.actions.holdout import submit_holdout
from viewcone.coordinator.evaluation.leaks import trained_on
from viewcone.coordinator.evaluation.trials import holdout_scores
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.records import Details, Landmark, Photo
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.config import TrainingOptions
from viewcone.shared.curation import folds
from viewcone.shared.curation.folds import split_catalogue
from viewcone.shared.curation.outcomes import Outcome
from viewcone.shared.errors import ConflictError
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.models.retraining import spec_for
from viewcone.shared.photos.sources import file_source
from viewcone.shared.pipelines.holdout import HoldoutResult


def random_catalogue(random):
    """Landmarks whose photos come in kindred groups: shoots, or copies of one picture."""
    catalogue, groups = Catalogue(), []
    for landmark in map(str, range(random.integers(2, 8))):
        catalogue.landmarks[landmark] = Landmark(landmark, landmark)
        for day in range(random.integers(1, 12)):
            is_shoot, picture = random.random() < 0.5, random.bytes(18).hex()
            groups.append([random.bytes(16).hex() for _ in range(random.integers(1, 6))])
            for shot, photo in enumerate(groups[-1]):
                taken_at = datetime(2024, 5, 1) + timedelta(days=day, minutes=20 * shot)
                catalogue.photos[photo] = Photo(
                    photo,
                    photo,
                    Details(landmark),
                    "job",
                    taken_at=taken_at if is_shoot else None,
                    fingerprint=random.bytes(18).hex() if is_shoot else picture,
                )
    return catalogue, groups


@pytest.mark.parametrize("seed", range(20))
def test_no_group_is_divided_and_no_training_loses_a_landmark(seed):
    catalogue, groups = random_catalogue(np.random.default_rng(seed))
    split = split_catalogue(catalogue, seed)
    for fold in map(set, split.folds):
        assert all(fold.issuperset(group) or fold.isdisjoint(group) for group in groups)
        left = {photo.landmark for photo in catalogue.photos.values() if photo.id not in fold}
        assert left == catalogue.landmarks.keys()
    scorable = [
        id_ for id_, each in catalogue.photos.items() if each.landmark not in split.inseparable
    ]
    assert sorted(photo for fold in split.folds for photo in fold) == sorted(scorable)


def test_a_holdout_scores_unseen_photos_and_leaves_models_alone(trained, monkeypatch):
    monkeypatch.setattr(folds, "ENOUGH_PHOTOS", 1)
    store = trained.store()

    def state():
        return REGISTRY.read(store), spec_for(
            store, read_catalogue(store), TrainingOptions(), full=False
        )

    before, job = state(), submit_holdout(store)
    [spec], [fold] = job.request.specs(store), job.request.folds
    assert spec.frozen.labels().keys() == read_catalogue(store).photos.keys() - fold
    finish(store, job)
    [scores] = trained.json("jobs", "wait", job.id)
    assert scores["known"] == scores["first_right"] == len(fold) >= 4
    assert state() == before


def test_a_catalogue_with_nothing_to_hold_out_says_so(store, town, tmp_path):
    photo = known(town / "train")[0]
    ingest(store, photo, altered(photo, tmp_path / "copy.jpg", smaller), landmark="Annex")
    with pytest.raises(ConflictError, match="one shoot or near-duplicates"):
        submit_holdout(store)


def test_weak_landmarks_confusions_and_thresholds():
    outcomes = [
        Outcome("0", "hall", "hall", 0.95, True),
        Outcome("1", "mill", "hall", 0.8, True),
        Outcome("2", "mill", "hall", 0.2, False),
        Outcome("3", "mill", "mill", 0.3, False),
        Outcome("4", None, "mill", 0.6, True),
    ]
    catalogue = Catalogue()
    catalogue.landmarks.update({name: Landmark(name, name) for name in ("hall", "mill")})
    catalogue.photos.update(
        {it.photo: Photo(it.photo, "", Details(it.truth), "") for it in outcomes}
    )
    scores = holdout_scores(
        catalogue, HoldoutResult(outcomes=outcomes, trainings=1, inseparable=[])
    )
    assert scores.weak == ["mill"]
    assert [tuple(dict(each).values()) for each in scores.confusions] == [("mill", "hall", 2)]
    levels = {each.threshold: list(dict(each).values())[-4:] for each in scores.thresholds}
    # Named rightly, missed, wrong, and strangers named.
    assert [levels[0], levels[0.5], levels[0.9]] == [[2, 0, 2, 1], [1, 2, 1, 1], [1, 3, 0, 0]]


def test_test_photos_that_were_trained_on_are_flagged(town_store, town, tmp_path):
    first, second = known(town / "train")[:2]
    tests = [first, altered(second, tmp_path / "copy.jpg", smaller), *known(town / "test")]
    model = REGISTRY.read(town_store).published
    leaks = trained_on(town_store, model, [file_source(path) for path in tests])
    assert [(each.reference, each.exact) for each in leaks] == [
        (str(first), True),
        (str(second), False),
    ]
