"""The tree against a plain dict, with nodes so small that every change reshapes it.

The numbers in the comments are those of the invariants in `shared/store/tree.py`.
"""

import random

import pytest

from tests.simulation.backends import Bucket
from viewcone.shared.store import keys
from viewcone.shared.store import tree as trees
from viewcone.shared.store.pages import (
    discard_pages,
    page_reader,
    pages_under,
    revision_of,
    save_pages,
)
from viewcone.shared.store.store import Store
from viewcone.shared.store.tree import LAST, Node, Tree


def checked_rows(node, load, start="", end=LAST):
    """How many rows lie under this node, whose range is given."""
    ordered = node.keys[1:] if node.height else node.keys
    assert ordered == sorted(set(ordered)) and all(start <= key < end for key in ordered)  # 1, 2
    if not node.height:
        return len(node.keys)
    for (name, rows), *bounds in zip(node.values, [start, *ordered], [*ordered, end], strict=True):
        assert load(name).height == node.height - 1  # 1
        assert checked_rows(load(name), load, *bounds) == rows > 0  # 3, 4
    return node.rows()


@pytest.mark.parametrize("seed", range(20))
def test_it_is_a_sorted_dict_that_stores_only_its_own_pages(seed, monkeypatch):
    monkeypatch.setattr(trees, "LEAF_BYTES", 20)
    monkeypatch.setattr(trees, "BRANCH_BYTES", 100)
    rng, store, root, rows = random.Random(seed), Store(Bucket()), Node(0, [], []), {}
    ever_written, versions = [], {}

    def some_key():
        return "".join(rng.choices("abé", k=rng.randint(1, 5)))

    for revision in range(1, 25):
        load = page_reader(store)
        tree, deleting = Tree(root, load), rng.choice([0, 0.3, 1])
        forks = []
        for step in range(rng.choice([1, 5, 80])):
            if step in (0, 3, 40):  # the later ones share nodes that the tree has changed
                forks.append((tree.fork(), sorted(rows.items())))
            if rows and rng.random() < deleting:
                del rows[key := rng.choice(sorted(rows))]
            else:
                rows[key := some_key()] = rng.randrange(100)
            tree.put(key, rows.get(key))
        for fork, before in forks:  # 5
            assert list(fork.scan()) == before
            fork.put(some_key(), "this must not reach the tree")

        root = save_pages(store, tree.root, revision, written := [])
        discard_pages(store, saved := Tree(root, load), written + tree.replaced)
        assert checked_rows(root, load) == len(rows)
        live = set(pages_under(root, load))
        for name in live:  # 6
            version = store.backend.version(keys.PAGES + name)
            assert versions.setdefault(name, version) == version
        assert all(revision_of(page.name) == revision for page in written)
        ever_written += written
        assert len({page.name for page in ever_written}) == len(ever_written)  # 6
        assert {page.name for page in ever_written if saved.holds(page)} == live  # 7
        for folder in (keys.PAGES, keys.replica(keys.PAGES)):  # 8
            assert set(map(keys.last_name, store.keys_under(folder))) == live
        ordered, start, end = sorted(rows), some_key(), some_key()
        assert list(saved.scan()) == sorted(rows.items())
        assert [key for key, _ in saved.scan(start, end)] == [
            k for k in ordered if start <= k < end
        ]
        assert saved.get(start) == rows.get(start)
        assert saved.rank(start) == sum(key < start for key in ordered)
        assert [saved.key_at(rank) for rank in range(len(rows) + 1)] == [*ordered, LAST]
