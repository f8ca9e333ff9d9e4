"""The catalogue's tree in the store: each node but the root is an immutable page, in two copies.

A page is named `<revision>-<random>-<number>`, after the revision that it was written for, and no
name is used twice. A tree takes pages only from the revision before it. So once the tree of that
revision or a later one lacks a page, no tree will need it again, and anyone may delete it without
a lease. `tree.py` states the invariants.
"""

from collections.abc import Iterable, Iterator
from copy import copy
from functools import lru_cache

from pydantic_core import from_json, to_json

from viewcone.shared.errors import NotFoundError
from viewcone.shared.store import checksum, keys
from viewcone.shared.store.mutable_record import read_or_restore
from viewcone.shared.store.store import Store
from viewcone.shared.store.tree import Node, PageGoneError, PageRef, PageSource, Tree
from viewcone.shared.threads import in_threads

CACHED_PAGES = 2048  # about 40 MB


def page_reader(store: Store) -> PageSource:
    """Reads pages, and remembers them."""
    # The result is kept in a weak dictionary by store, so it must not refer to that very object.
    store = copy(store)

    @lru_cache(CACHED_PAGES)
    def load(name: str) -> Node:
        key = keys.PAGES + name
        try:
            data = read_or_restore(store, key, keys.replica(key)).data
        except NotFoundError:
            raise PageGoneError(key) from None
        return Node(*from_json(checksum.expanded(data)))

    return load


def save_pages(store: Store, root: Node, revision: int, written: list[PageRef]) -> Node:
    """Store the nodes below `root` that are only in memory, and return the root that names them.

    Each page is added to `written` before it is stored, so that a failed edit can discard it.
    """
    prefix, pending = f"{revision}-{keys.token()[:8]}-", list[tuple[str, Node]]()

    def naming(node: Node, least: str) -> Node:
        if not node.height:
            return node
        values = []
        for bound, (child, rows) in zip([least, *node.keys[1:]], node.values, strict=True):
            if isinstance(child, Node):
                page = naming(child, bound)
                child = f"{prefix}{len(pending)}"
                pending.append((child, page))
                written.append(PageRef(child, bound))
            values.append([child, rows])
        return Node(node.height, node.keys, values)

    def save(page: tuple[str, Node]) -> None:
        name, node = page
        data = checksum.compressed(to_json([node.height, node.keys, node.values]))
        for key in (keys.PAGES + name, keys.replica(keys.PAGES + name)):
            store.backend.put(key, data)

    named = naming(root, "")
    list(in_threads(save, pending))
    return named


def is_saved(root: Node) -> bool:
    return not root.height or all(isinstance(child, str) for child, _ in root.values)


def pages_under(node: Node, load: PageSource) -> Iterator[str]:
    """The names of all stored pages below this node. Only branches are read."""
    for child, _ in node.values if node.height else ():
        if isinstance(child, str):
            yield child
            if node.height > 1:
                yield from pages_under(load(child), load)


def discard_pages(store: Store, present: Tree, pages: Iterable[PageRef]) -> None:
    """Delete those of these pages that the present tree does not hold."""
    delete_pages(store, [page.name for page in pages if not present.holds(page)])


def delete_pages(store: Store, names: list[str]) -> None:
    def delete(name: str) -> None:
        # The replica first, or a reader would restore the page from it.
        for key in (keys.replica(keys.PAGES + name), keys.PAGES + name):
            store.backend.delete(key)

    list(in_threads(delete, names))


def revision_of(name: str) -> int:
    return int(name.partition("-")[0])
