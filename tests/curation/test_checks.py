"""The check set, and what counts as clearly worse on it."""

import pytest

from tests.curation.curator import altered, ask, ingest, known, smaller, table, train
from viewcone.coordinator.actions.checks import add_checks
from viewcone.coordinator.actions.ingest import find_delivery
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.curation.outcomes import Outcome, compare
from viewcone.shared.models import registry
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.upkeep.check import check_store
from viewcone.shared.upkeep.reclaim import reclaim


def test_a_model_of_shuffled_labels_is_held_back_and_the_old_one_goes_on(trained, town, tmp_path):
    store, queries = trained.store(), known(town / "test")
    truths, published = [path.parent.name for path in queries], REGISTRY.read(store).published
    trained.run("checks", "add", town / "test")
    # Each landmark's photos are dealt out among the other three.
    rows = [
        (path, truths[(truths.index(path.parent.name) + 1 + number % 3) % 4])
        for number, path in enumerate(known(town / "train"))
    ]
    ingest(store, table(tmp_path / "shuffled.csv", ("path", "landmark"), *rows))

    job = train(store)
    said = trained.run("jobs", "wait", job.id, status=1).stdout
    assert "Held back" in said
    assert all(str(path) in said for path in queries)
    assert all(f"{name} (1)" in said for name in truths)
    assert "held back" in trained.run("models").stdout
    answers = ask(store, queries)
    assert [(each.model, each.landmark) for each in answers] == [(published, t) for t in truths]

    registry.publish(store, job.result.model)
    assert not REGISTRY.read(store).find(None).held_back
    assert ask(store, queries[:1])[0].landmark != truths[0]


def test_a_sound_model_is_published_and_never_learns_the_check_set(trained, town, tmp_path):
    store = trained.store()
    assert add_checks(store, find_delivery([town / "test"], None)).added == 5
    report = ingest(store, town / "test").result
    assert (report.added, report.respected) == (0, {"left out, as they are in the check set": 5})
    reclaim(store, trained.settings, keep_models=0)
    assert check_store(store).faults == []

    catalogue = read_catalogue(store)
    copy = altered(known(town / "train")[0], tmp_path / "copy.jpg", smaller)
    ingest(store, copy, landmark=catalogue.live_landmarks()[0].name)
    report = train(store).result
    assert report.published
    assert (report.check.photos, report.check.right_before, report.check.right_after) == (5, 5, 5)


def test_what_would_flatter_or_mean_nothing_is_kept_out_of_the_check_set(
    town_store, town, tmp_path
):
    reference = known(town / "train")[0]
    copy = altered(reference, tmp_path / "copy.jpg", smaller)
    for path, landmark, cause in [
        (reference, reference.parent.name, "it is a reference photo"),
        (copy, reference.parent.name, "near-copy of the reference photo"),
        (known(town / "test")[0], "Nowhere", "there is no landmark 'Nowhere'"),
    ]:
        [failure] = add_checks(town_store, find_delivery([path], landmark)).failures
        assert cause in failure.error
    assert not read_catalogue(town_store).checks


def outcomes(answers, landmarks):
    """One letter a photo: right, missed or wrong."""
    return [
        Outcome(str(number), truth, "other" if answer == "w" else truth, 0.5, answer != "m")
        for number, answer in enumerate(answers)
        for truth in [f"landmark {number % landmarks}"]
    ]


@pytest.mark.parametrize(
    ("before", "after", "landmarks", "held_back"),
    [
        ("r" * 100, "m" * 2 + "r" * 98, 10, False),
        ("r" * 100, "m" * 5 + "r" * 95, 10, True),
        ("r" * 90 + "m" * 10, "m" * 9 + "r" * 91, 10, False),
        ("m" * 8 + "r" * 92, "w" * 8 + "r" * 92, 10, True),
        ("r" * 2000, "m" * 6 + "r" * 1994, 10, False),
        ("rrrr", "mrrr", 4, False),
        ("rrrr", "wwrr", 4, True),
        ("rm" * 3, "mr" * 3, 2, True),  # one landmark is lost, though the other gains as much
        ("", "wwww", 4, False),  # the published model could not be tried
    ],
)
def test_what_is_clearly_worse(before, after, landmarks, held_back):
    comparison = compare("old", outcomes(before, landmarks), outcomes(after, landmarks))
    assert comparison.clearly_worse == held_back
