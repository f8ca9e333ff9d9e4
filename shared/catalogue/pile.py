"""The pile: photos that wait in groups for a curator to say what they show.

A decided photo stays in it, unseen, for as long as its change can be undone.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.incoming import UNGROUPED, Piled
from viewcone.shared.labelling.pile import Proposal
from viewcone.shared.store.tree import LAST


def group_ids(catalogue: Catalogue) -> Iterator[str]:
    """In the order in which a curator is shown the groups."""
    start = indexes.pile_group(UNGROUPED) + LAST
    while row := next(catalogue.tree.scan(start, indexes.PILED + LAST), None):
        _, group, photo = row[0].split("/")
        if photo in catalogue.pile:
            yield group
        start = indexes.pile_group(group) + LAST


def members_of(catalogue: Catalogue, group: str) -> Sequence[Piled]:
    return catalogue.pile.under(indexes.pile_group(group))


def waiting_among(catalogue: Catalogue, photos: Collection[str]) -> list[Piled]:
    found = map(catalogue.pile.get, dict.fromkeys(photos))
    return [piled for piled in found if piled and not piled.decided_by]


def revise(draft: Catalogue, photos: Collection[Piled], **changes: object) -> None:
    for piled in photos:
        draft.pile[piled.incoming.photo] = replace(piled, **changes)  # type: ignore[arg-type]


def put_in_groups(
    draft: Catalogue, job: str, photos: Collection[str], proposals: Sequence[Proposal]
) -> None:
    """The largest groups come first, and the photos that match no other come last, as one.

    No group has photos of two scopes.
    """
    proposed = {proposal.id: proposal for proposal in proposals}
    for piled in waiting_among(draft, photos):
        if piled.group != UNGROUPED:
            continue
        it = proposed.get(piled.incoming.photo) or Proposal("", piled.incoming.photo)
        is_one_place = bool(it.group or it.landmark_id)
        turn = f"{it.group:06}" if it.group else f"x{it.landmark_id or 'x'}"
        draft.pile[it.id] = replace(
            piled,
            group=f"{job}-{turn}{piled.scope}",
            is_one_place=is_one_place,
            landmark=it.landmark_id,
            confidence=it.confidence,
            basis=it.basis,
            is_ticked=is_one_place,
        )
