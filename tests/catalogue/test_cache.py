import weakref

from viewcone.shared.catalogue import cache
from viewcone.shared.catalogue.edits import edit_catalogue


class Model:
    pass


def loader(size):
    """A cached function, and for each load how many earlier values were still in memory."""
    alive, crowding = weakref.WeakSet(), []

    @cache.cached_until_erasure(size)
    def load(store, name):
        crowding.append(len(alive))
        alive.add(model := Model())
        return model

    return load, crowding


def test_the_least_recent_value_goes_before_the_next_is_loaded(store):
    load, crowding = loader(2)
    for name in "abacab":
        load(store, name)
    assert crowding == [0, 1, 1, 1]


def test_a_displaced_value_goes_after_a_while_and_the_one_in_use_stays(store, monkeypatch):
    load, _ = loader(2)
    old, new = (weakref.ref(load(store, name)) for name in "ab")
    monkeypatch.setattr(cache, "UNUSED_S", -1)
    assert load(store, "b") is new()
    assert old() is None


def test_nothing_from_before_an_erasure_is_used_after_it(store):
    load, _ = loader(2)
    before = load(store, "a")
    edit_catalogue(store, lambda draft: setattr(draft, "erasures", 1))
    assert load(store, "a") is not before
