"""Filling the pile, showing its groups, and deciding on them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain
from pathlib import PurePosixPath
from typing import Literal

from pydantic import BaseModel

from viewcone.coordinator.actions.deliveries import Delivery
from viewcone.coordinator.actions.ingest import read_delivery, uploading
from viewcone.shared.catalogue import pile
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.incoming import UNGROUPED, FileMetadata, IncomingPhoto, Piled
from viewcone.shared.catalogue.ingestion import IngestCounts, Ingestion
from viewcone.shared.catalogue.returns import is_erased
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import BadInputError, Failure
from viewcone.shared.jobs.records import new_job_id
from viewcone.shared.names import sort_key
from viewcone.shared.photos.tags import Tags
from viewcone.shared.store.scope import scope_id
from viewcone.shared.store.store import Store

PileOrder = Literal["position", "taken", "name"]
_CURVE_BITS = 21  # cells of about 10 by 20 m


class PileReport(BaseModel):
    added: int = 0
    already_in: int = 0  # the pile, the catalogue or the check set
    failures: list[Failure] = []


class PiledPhoto(BaseModel):
    id: str
    photo: str  # the name that it was uploaded by
    taken_at: datetime | None


class GroupView(BaseModel):
    id: str
    is_one_place: bool  # False for the photos that match no other
    landmark: str | None  # what is proposed
    landmark_id: str | None
    confidence: float
    basis: Literal["model", "position"] | None
    photos: list[PiledPhoto]
    ticked: list[str]


class PileView(BaseModel):
    ungrouped: int  # photos
    groups: int
    first: GroupView | None


def add_to_pile(store: Store, delivery: Delivery) -> PileReport:
    with uploading(store, new_job_id(), lambda: None) as (keep, file_done):
        request, metadata = read_delivery(read_catalogue(store), delivery, True, file_done, keep)

        def edit(draft: Catalogue) -> PileReport:
            report = PileReport(failures=request.failures)
            for incoming in request.incoming_photos:
                try:
                    is_new = _put_in_pile(draft, incoming, metadata.get(incoming.photo))
                except BadInputError as error:
                    report.failures.append(Failure(incoming.source, str(error)))
                else:
                    report.added += is_new
                    report.already_in += not is_new
            return report

        return edit_catalogue(store, edit)


def pile_view(catalogue: Catalogue, order: PileOrder) -> PileView:
    groups = list(pile.group_ids(catalogue))
    members = list(pile.members_of(catalogue, groups[0])) if groups else []
    return PileView(
        ungrouped=len(pile.members_of(catalogue, UNGROUPED)),
        groups=len(groups),
        first=_group_view(catalogue, sorted(members, key=_ORDERS[order])) if members else None,
    )


def file_piled(
    draft: Catalogue, change: str, photos: Sequence[str], landmark: Callable[[], str | None]
) -> IngestCounts:
    """File photos from the pile under the landmark whose id `landmark` returns.

    It may add a landmark, so it is called only if some photo is left to file.
    """
    waiting = pile.waiting_among(draft, photos)
    new = [piled for piled in waiting if piled.incoming.photo not in draft.photos]
    label = landmark() if new else None
    incoming_photos = [replace(piled.incoming, landmark_own_id=label) for piled in new]
    metadata = {piled.incoming.photo: piled.file_metadata for piled in new}
    report = Ingestion(draft, change, restore=True).admit(incoming_photos, metadata)
    for failure in report.failures:
        raise BadInputError(f"nothing was added, because of {failure.photo}: {failure.error}")
    pile.revise(draft, waiting, decided_by=change)
    report.already_in += len(waiting) - len(new)
    return report


def tags_of(piled: Piled) -> Tags:
    return piled.incoming.tags.over(piled.incoming.sidecar.tags.over(piled.file_metadata.recorded))


def _put_in_pile(
    draft: Catalogue, incoming: IncomingPhoto, file_metadata: FileMetadata | None
) -> bool:
    draft.require_in_scope(photo := incoming.photo)
    if is_erased(draft, incoming):
        raise BadInputError("it was erased")
    if file_metadata and file_metadata.error:
        raise BadInputError(file_metadata.error)
    is_in = photo in draft.photos or photo in draft.checks or pile.waiting_among(draft, [photo])
    if is_in or not file_metadata:
        return False
    draft.pile[photo] = Piled(incoming, file_metadata, scope_id(draft.scope))
    return True


def _group_view(catalogue: Catalogue, members: Sequence[Piled]) -> GroupView:
    first = members[0]
    landmark = catalogue.successor(first.landmark)
    return GroupView(
        id=first.group,
        is_one_place=first.is_one_place,
        landmark=landmark.name if landmark else None,
        landmark_id=landmark.id if landmark else None,
        confidence=first.confidence if landmark else 0,
        basis=first.basis if landmark else None,
        photos=[
            PiledPhoto(
                id=it.incoming.photo, photo=it.incoming.source, taken_at=it.file_metadata.taken_at
            )
            for it in members
        ],
        ticked=[it.incoming.photo for it in members if it.is_ticked],
    )


def _by_name(piled: Piled) -> str:
    return sort_key(PurePosixPath(piled.incoming.source).name)


def _by_time(piled: Piled) -> str:
    return f"{piled.file_metadata.taken_at or 'unknown'} {_by_name(piled)}"


def _by_position(piled: Piled) -> str:
    """Along a Z-order curve, on which neighbours mostly follow each other, and then by time."""
    position = tags_of(piled).position or ()
    cells = (
        f"{int((degrees + 180) / 361 * 2**_CURVE_BITS):0{_CURVE_BITS}b}" for degrees in position
    )
    return f"{''.join(chain(*zip(*cells, strict=True))) or 'unknown'} {_by_time(piled)}"


_ORDERS: dict[PileOrder, Callable[[Piled], str]] = {
    "position": _by_position,
    "taken": _by_time,
    "name": _by_name,
}
