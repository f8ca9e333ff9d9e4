"""How any change reaches the catalogue: whole, or not at all."""

import logging
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import TypeVar

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.format_2 import mark_moves
from viewcone.shared.catalogue.publishing import settle_fields
from viewcone.shared.catalogue.storage import HEAD, Head, draft_at, read_catalogue, require_replaced
from viewcone.shared.errors import UnavailableError
from viewcone.shared.names import counted
from viewcone.shared.store import keys
from viewcone.shared.store.mutable_record import Commit
from viewcone.shared.store.pages import discard_pages, is_saved, save_pages
from viewcone.shared.store.store import Store
from viewcone.shared.store.tree import PageGoneError, PageRef
from viewcone.shared.store.write_lock import write_lock

log = logging.getLogger(__name__)

T = TypeVar("T")


def edit_catalogue(store: Store, edit: Callable[[Catalogue], T], commit: Commit | None = None) -> T:
    """Run `edit` on a draft and store the outcome. It runs again if another writer came first."""
    attempts = count()
    written: list[PageRef] = []
    replaced: list[PageRef] = []

    def revise(before: Head) -> tuple[Head, T]:
        if next(attempts):
            ask_for_more_time()
        replaced.clear()
        try:
            draft = draft_at(store, before)
            settle_fields(draft)
            mark_moves(draft.whole)
            unedited = draft.tree.fork().root
            result = edit(draft)
            draft.update_places()
        except PageGoneError as gone:
            require_replaced(store, before, gone)
            raise
        is_same = (draft.erasures, draft.last_ingest) == (before.erasures, before.last_ingest)
        if not is_saved(before.root):
            log.warning("Storing the records of %s as pages.", counted(len(draft.photos), "photo"))
        elif is_same and draft.tree.root is unedited:
            return before, result
        revision, replaced[:] = before.revision + 1, draft.tree.replaced
        root = save_pages(store, draft.tree.root, revision, written)
        after = Head(
            revision=revision, erasures=draft.erasures, last_ingest=draft.last_ingest, root=root
        )
        return after, result

    def clear_up(pages: list[PageRef]) -> None:
        with suppress(UnavailableError):  # reclaim and erasure sweep up what is left
            if pages:
                discard_pages(store, read_catalogue(store.whole).tree, pages)

    store.upgrade()
    try:
        with write_lock(store, keys.CATALOGUE_LOCK) as ask_for_more_time:
            while True:
                with suppress(PageGoneError):
                    result = HEAD.change(store, revise, commit)
                    break
    except UnavailableError:
        raise  # the write may yet arrive, and need its pages
    except Exception:
        clear_up(written)
        raise
    clear_up(written + replaced)
    return result


def migrate(store: Store) -> None:
    """Bring a store of an earlier format up to date. Cut short, it leaves one that still works."""
    store.upgrade()
    if not is_saved(HEAD.read(store).root):
        edit_catalogue(store, lambda draft: None)
