"""The catalogue in a store: one small record, the head, which holds the root of a tree of pages.

An edit (`edits.py`) stores its new pages, replaces the head by a conditional write, and deletes the
pages that it replaced. Readers take no lock, so a page may be deleted under one. `read_catalogue`
then goes on in the newer tree, and `at_one_revision` starts again. If the head has not changed,
the page is lost. `store/tree.py` states the invariants, and why this is not a database library.
"""

from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from pydantic import BaseModel, Field, model_validator

from viewcone.shared.catalogue import format_1
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.scoped import ScopedCatalogue, members_of
from viewcone.shared.store import keys
from viewcone.shared.store.backend import Entry
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.mutable_record import MutableRecord, refresh_replica
from viewcone.shared.store.pages import delete_pages, page_reader, pages_under, revision_of
from viewcone.shared.store.scope import Scope
from viewcone.shared.store.store import Store
from viewcone.shared.store.tree import Node, PageGoneError, PageSource, Tree

T = TypeVar("T")


class Head(BaseModel):
    revision: int = 0
    erasures: int = 0
    last_ingest: str | None = None
    root: Node = Field(default_factory=lambda: Node(0, [], []))

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, record: Any) -> Any:
        return record | {"root": format_1.tree_of(record)} if "photos" in record else record


HEAD = MutableRecord(keys.CATALOGUE, Head)

# Each store's page cache, with the number of erasures that it is good for.
_readers: WeakKeyDictionary[Store, tuple[int, PageSource]] = WeakKeyDictionary()
# The landmarks of each scope, at one revision.
_members: WeakKeyDictionary[Store, tuple[int, dict[Scope, frozenset[str]]]] = WeakKeyDictionary()
MOST_SCOPES_KEPT = 1000


def read_catalogue(store: Store) -> Catalogue:
    """A catalogue for reading only. Two reads from it may see different revisions."""
    head = HEAD.read(store)

    def latest(gone: PageGoneError) -> Node:
        if (root := HEAD.read(store).root) == tree.root:
            raise LostObjectError(str(gone))
        return root

    tree = Tree(head.root, pages_of(store, head), latest)
    return _catalogue(store, head, tree)


def at_one_revision(store: Store, read: Callable[[Catalogue], T]) -> T:
    """Run `read` on a private copy of one revision, and again if an edit deletes a page of it."""
    return _on_one_head(store, lambda head: read(draft_at(store, head)))


def draft_at(store: Store, head: Head) -> Catalogue:
    return _catalogue(store, head, Tree(head.root, pages_of(store, head)))


def pages_of(store: Store, head: Head) -> PageSource:
    known = _readers.get(store := store.whole)
    if not known or known[0] != head.erasures:
        known = _readers[store] = head.erasures, page_reader(store)
    return known[1]


def require_replaced(store: Store, head: Head, gone: PageGoneError) -> None:
    """A missing page is a loss, unless an edit has replaced this head since."""
    if HEAD.read(store).revision == head.revision:
        raise LostObjectError(str(gone)) from None


def live_pages(store: Store) -> tuple[int, set[str]]:
    """The present revision, and the names of its pages."""
    return _on_one_head(
        store, lambda head: (head.revision, set(pages_under(head.root, pages_of(store, head))))
    )


def sweep_pages(store: Store) -> list[Entry]:
    """Delete, and return, the pages that edits which were cut short have left behind."""
    stored = [*store.entries(keys.PAGES), *store.entries(keys.replica(keys.PAGES))]
    if not stored:
        return []
    revision, live = live_pages(store)
    names = {keys.last_name(entry.key) for entry in stored} - live
    # An edit may still be on its way to the next revision.
    dead = {name for name in names if revision_of(name) <= revision}
    if dead:
        refresh_replica(store, keys.CATALOGUE)  # an older head's replica would need these pages
        delete_pages(store, sorted(dead))
    return [entry for entry in stored if keys.last_name(entry.key) in dead]


def _catalogue(store: Store, head: Head, tree: Tree) -> Catalogue:
    whole = Catalogue(tree, head.revision, head.erasures, head.last_ingest)
    if not store.scope:
        return whole
    revision, known = _members.get(store.whole, (None, {}))
    if revision != head.revision or len(known) > MOST_SCOPES_KEPT:
        _members[store.whole] = head.revision, (known := {})
    if store.scope not in known:
        known[store.scope] = members_of(tree, store.scope)
    return ScopedCatalogue(whole, store.scope, known[store.scope])


def _on_one_head(store: Store, read: Callable[[Head], T]) -> T:
    while True:
        head = HEAD.read(store)
        try:
            return read(head)
        except PageGoneError as gone:
            require_replaced(store, head, gone)
