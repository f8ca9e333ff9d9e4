"""Format 2 kept a change's moves in rows of their own, and not as marks on the photos."""

from dataclasses import replace

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.changes import moved_by
from viewcone.shared.store.tree import LAST

_MOVES = "moved/"


def mark_moves(draft: Catalogue) -> None:
    for key, move in list(draft.tree.scan(_MOVES, _MOVES + LAST)):
        _, change, id_ = key.split("/")
        draft.tree.put(key, None)
        if draft.changes[change].undone:
            continue
        ends = move["before"], move["after"]
        if photo := draft.photos.get(id_):
            draft.photos[id_] = moved_by(change, photo, *ends)
        elif (tombstone := draft.tombstones.get(id_)) and tombstone.photo:
            draft.tombstones[id_] = replace(
                tombstone, photo=moved_by(change, tombstone.photo, *ends)
            )
