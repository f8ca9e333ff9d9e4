"""Making a change that can be undone, and showing one."""

from collections.abc import Callable, Collection
from datetime import UTC, datetime
from functools import cache
from typing import TypeVar

from pydantic import BaseModel

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.changes import can_undo, recorded
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.records import Change, Tombstone
from viewcone.shared.feedback.inbox import waiting_photos
from viewcone.shared.jobs.records import job_id_at
from viewcone.shared.store.store import Store

T = TypeVar("T")


class ChangedPhoto(BaseModel):
    id: str
    photo: str | None  # the path it was ingested from
    thumbnail: str | None  # its address, from the server's root. None once its file has gone


class ChangeView(BaseModel):
    id: str
    summary: str
    made_at: datetime
    photos: list[ChangedPhoto]  # a few of them
    undoable: bool
    undone: bool
    left_out: int  # photos that its undo did not reach, as they had changed or gone again


def new_change(is_ingest: bool = False) -> Change:
    return Change(job_id_at(now := datetime.now(UTC)), now, is_ingest)


def make_change(
    store: Store, change: Change, edit: Callable[[Catalogue], T], findings: Collection[str] = ()
) -> tuple[T, bool]:
    """The edit's result, and whether it changed anything."""
    return edit_catalogue(
        store, lambda draft: (recorded(draft, change, edit, findings), change.id in draft.changes)
    )


def change_views(
    store: Store, catalogue: Catalogue, changes: Collection[Change]
) -> list[ChangeView]:
    inbox = cache(lambda: waiting_photos(store))

    def pictured(id_: str) -> ChangedPhoto | None:
        if source := stored_source(catalogue, id_):
            return ChangedPhoto(id=id_, photo=source, thumbnail=f"v1/photos/{id_}/thumbnail")
        source = catalogue.tombstones.get(id_, Tombstone()).source
        thumbnail = f"v1/inbox/{id_}/thumbnail" if id_ in inbox() else None
        return (
            ChangedPhoto(id=id_, photo=source, thumbnail=thumbnail) if source or thumbnail else None
        )

    def view(change: Change) -> ChangeView:
        shown = (pictured(id_) for id_ in change.shown if id_ not in catalogue.erased_photos)
        return ChangeView(
            id=change.id,
            summary=change.summary,
            made_at=change.made_at,
            photos=list(filter(None, shown)),
            undoable=can_undo(catalogue, change),
            undone=change.undone,
            left_out=change.left_out,
        )

    return list(map(view, changes))


def stored_source(catalogue: Catalogue, id_: str) -> str | None:
    """The path of a photo whose original the catalogue keeps, in use or for an undo."""
    piled, tombstone = catalogue.pile.get(id_), catalogue.tombstones.get(id_, Tombstone())
    photo = catalogue.photos.get(id_) or catalogue.checks.get(id_) or tombstone.photo
    return photo.source if photo else piled.incoming.source if piled else None
