"""One process sleeps just before a call to a real store, while others go on.

These are the races that were reported. `tests/simulation` looks for the rest.
"""

import time

import pytest

from tests.curation.curator import ask, finish, id_of, ingest, known, train
from viewcone.coordinator.actions import photos
from viewcone.coordinator.actions.ingest import find_delivery, submit_ingest
from viewcone.coordinator.actions.undo import undo_ingest
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.jobs import runner
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.settings import Settings
from viewcone.shared.store import keys
from viewcone.shared.store.store import Store
from viewcone.shared.upkeep.check import check_store
from viewcone.shared.upkeep.export import copy_store
from viewcone.shared.upkeep.reclaim import reclaim


class Sleeper:
    """A backend that lets `meanwhile` run before its first such call on such a key."""

    def __init__(self, backend, call, prefix, meanwhile):
        self.backend, self.call, self.prefix, self.pending = backend, call, prefix, [meanwhile]

    def __getattr__(self, name):
        member = getattr(self.backend, name)

        def delayed(key, *rest):
            if self.pending and key.startswith(self.prefix):
                self.pending.pop()()
            return member(key, *rest)

        return delayed if name.startswith(self.call) else member


@pytest.fixture(autouse=True)
def quick_clock(monkeypatch):
    """Sleeping takes no time, so that a sleeper's lease runs out at once."""
    slept, monotonic = [], time.monotonic
    monkeypatch.setattr(time, "sleep", slept.append)
    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + sum(slept))


def test_reclaim_spares_photos_that_come_back_while_it_deletes(store, town):
    undo_ingest(store, ingest(store, town / "test").id)
    again = Sleeper(store.backend, "delete", keys.ORIGINALS, lambda: ingest(store, town / "test"))
    reclaim(Store(again), Settings(), keep_models=2)
    assert len(read_catalogue(store).photos) == 5
    assert check_store(store).faults == []


def test_reclaim_spares_a_model_that_is_trained_again_while_it_deletes(trained, town):
    store, photo = trained.store(), known(town / "train")[0]
    first = REGISTRY.read(store).published
    photos.remove_photos(store, [id_of(photo)])
    train(store)
    ingest(store, town / "train", restore=True)

    again = Sleeper(store.backend, "delete", (keys.PARTS, keys.MANIFESTS), lambda: train(store))
    assert reclaim(Store(again), Settings(), keep_models=0).dropped_models == [first]
    assert REGISTRY.read(store).published == first
    assert check_store(store).faults == []
    assert ask(store, [photo])[0].landmark == photo.parent.name


@pytest.mark.parametrize("call", ["put_if", "version"])
def test_a_late_conclusion_does_not_bring_back_an_undone_ingest(call, store, town):
    job = submit_ingest(store, find_delivery([town / "test"], None))
    for key in runner.advance(store, job.id):
        runner.run_step(store, job.id, key)
    late = Sleeper(
        store.backend, call, keys.CATALOGUE, lambda: undo_ingest(store, finish(store, job).id)
    )
    runner.advance(Store(late), job.id)
    assert not late.pending
    assert read_catalogue(store).photos == {}


@pytest.mark.parametrize("prefix", [keys.REGISTRY, keys.CATALOGUE])
def test_reclaim_spares_a_store_that_is_being_imported(prefix, trained_once, store):
    target = Sleeper(store.backend, "put_if", prefix, lambda: reclaim(store, Settings()))
    assert copy_store(trained_once.store().backend, target).damaged == []
    assert not target.pending
    assert store.existing(lasting := trained_once.store().keys_under(keys.PER_PHOTO)) == set(
        lasting
    )
    assert check_store(store).faults == []
