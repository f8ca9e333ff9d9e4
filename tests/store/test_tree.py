"""The tree against a plain dict, with nodes so small that every change reshapes it."""

import random

import pytest

from tests.simulation.backends import Bucket
from viewcone.shared.store import keys
from viewcone.shared.store import tree as trees
from viewcone.shared.store.pages import discard_pages, page_reader, pages_under, save_pages
from viewcone.shared.store.store import Store
from viewcone.shared.store.tree import LAST, Node, Tree


@pytest.mark.parametrize("seed", range(20))
def test_it_is_a_sorted_dict_that_stores_only_its_own_pages(seed, monkeypatch):
    monkeypatch.setattr(trees, "LEAF_BYTES", 20)
    monkeypatch.setattr(trees, "BRANCH_BYTES", 100)
    rng, store, root, rows = random.Random(seed), Store(Bucket()), Node(0, [], []), {}

    def some_key():
        return "".join(rng.choices("abé", k=rng.randint(1, 5)))

    for revision in range(1, 25):
        load = page_reader(store)
        tree, deleting = Tree(root, load), rng.choice([0, 0.3, 1])
        untouched, before = tree.fork(), sorted(rows.items())
        for _ in range(rng.choice([1, 5, 80])):
            if rows and rng.random() < deleting:
                del rows[key := rng.choice(sorted(rows))]
            else:
                rows[key := some_key()] = rng.randrange(100)
            tree.put(key, rows.get(key))
        assert list(untouched.scan()) == before

        root = save_pages(store, tree.root, revision, written := [])
        discard_pages(store, saved := Tree(root, load), written + tree.replaced)
        assert set(map(keys.last_name, store.keys_under(keys.PAGES))) == set(
            pages_under(root, load)
        )
        ordered, start, end = sorted(rows), some_key(), some_key()
        assert list(saved.scan()) == sorted(rows.items())
        assert [key for key, _ in saved.scan(start, end)] == [
            k for k in ordered if start <= k < end
        ]
        assert saved.get(start) == rows.get(start)
        assert saved.rank(start) == sum(key < start for key in ordered)
        assert [saved.key_at(rank) for rank in range(len(rows) + 1)] == [*ordered, LAST]
