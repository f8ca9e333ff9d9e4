"""Removals, moves, merges and dismissals, recorded so that they can be undone for a while.

A removed photo's record waits in its trace, where reclaim spares it and an erasure reaches it.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.landmark_edits import require_own_id, require_own_name
from viewcone.shared.catalogue.photo_edits import move_photos
from viewcone.shared.catalogue.records import Change, Landmark, Move, Photo
from viewcone.shared.catalogue.tables import Table, names_under
from viewcone.shared.catalogue.undo import bring_back
from viewcone.shared.errors import ConflictError, NotFoundError
from viewcone.shared.names import counted

T = TypeVar("T")
R = TypeVar("R", Landmark, Photo)

# What a removal or a merge may do to a landmark, besides its free fields.
_UNDONE = ("removed", "merged_into", "own_id", "position")


def recorded(
    draft: Catalogue,
    change: Change,
    edit: Callable[[Catalogue], T],
    findings: Collection[str] = (),
) -> T:
    """Run `edit`, which may dismiss these findings. If it changes anything, keep `change`."""
    landmarks = _earlier(draft.landmarks)
    photos, checks = _earlier(draft.photos), _earlier(draft.checks)
    standing = [each for each in findings if each not in draft.dismissed]
    result = edit(draft)
    moves = _moves(draft, change.id)
    gone = [*checks.values(), *(it for it in photos.values() if it.id not in draft.photos)]
    for photo in gone:
        trace = draft.departed[photo.id]
        draft.departed[photo.id] = replace(trace, taken_by=change.id, photo=photo)
    for photo in photos.values():
        if (now := draft.photos.get(photo.id)) and now.landmark != photo.landmark:
            moves[photo.id] = Move(photo.landmark, now.landmark)
    change = replace(
        change,
        # A place may be one photo's position, which an erasure would have to reach.
        landmarks=tuple(
            (replace(before, place=None), replace(draft.landmarks[id_], place=None))
            for id_, before in landmarks.items()
        ),
        dismissed=tuple(each for each in standing if each in draft.dismissed),
        photos=len(gone) + len(moves),
        of_checks=bool(checks),
    )
    if summary := ", ".join(_in_words(draft, change, gone)):
        draft.changes[change.id] = replace(change, summary=summary)
    return result


def find_change(catalogue: Catalogue, id_: str, since: datetime) -> Change:
    if not (change := catalogue.changes.get(id_)) or change.made_at < since:
        raise NotFoundError(f"there is no change '{id_}'; it may be too old to undo")
    return change


def undo_change(draft: Catalogue, change: Change) -> Change:
    """Whatever still is as the change left it goes back. Undoing it again does nothing."""
    if change.undone:
        return change
    for before, after in change.landmarks:
        draft.landmarks[before.id] = _reverted(draft.landmarks[before.id], before, after)
    _require_room(draft, change)
    back = 0
    for photo_id, move in list(_moves(draft, change.id).items()):
        photo, home = draft.photos.get(photo_id), draft.successor(move.before)
        if photo and _is_under(draft, photo, move.after) and (home or not move.before):
            move_photos(draft, [photo_id], home.id if home else None)
            back += 1
    for trace in list(draft.departed.under(indexes.departures_of_ingest(change.id))):
        if (photo := trace.photo) and change.of_checks:
            del draft.departed[photo.id]
            draft.checks[photo.id] = photo
            back += 1
        elif photo and bring_back(draft, trace):
            draft.removed_photos.discard(photo.id)
            back += 1
        elif photo and photo.landmark:
            name = draft.landmarks[photo.landmark].name
            raise ConflictError(f"the landmark '{name}' was removed since: undo that first")
    draft.dismissed -= set(change.dismissed)
    draft.changes[change.id] = replace(change, undone=True, left_out=change.photos - back)
    return draft.changes[change.id]


def forget_changes(draft: Catalogue, before: datetime) -> None:
    for change in [each for each in draft.changes.values() if each.made_at < before]:
        for photo in list(names_under(draft.tree, indexes.departures_of_ingest(change.id))):
            draft.departed[photo] = replace(draft.departed[photo], taken_by=None, photo=None)
        _moves(draft, change.id).clear()
        del draft.changes[change.id]


def _moves(catalogue: Catalogue, change: str) -> Table[Move]:
    return Table(catalogue.tree, f"moved/{change}", Move)


def _earlier(table: Table[R]) -> dict[str, R]:
    """Fills, as the table's records change, with each as it was."""
    records: dict[str, R] = {}
    notify = table.on_change

    def note(before: R | None, after: R | None) -> None:
        if before:
            records.setdefault(before.id, before)
        notify(before, after)

    table.on_change = note
    return records


def _is_under(catalogue: Catalogue, photo: Photo, landmark: str | None) -> bool:
    successor = catalogue.successor(landmark)
    return photo.landmark == (successor.id if successor else landmark)


def _reverted(now: Landmark, before: Landmark, after: Landmark) -> Landmark:
    kept = {name: text for name, text in now.fields.items() if text != after.fields.get(name)}
    fields = {name: text for name, text in before.fields.items() if name in now.fields} | kept
    earlier = {it: getattr(before, it) for it in _UNDONE if getattr(now, it) == getattr(after, it)}
    return replace(now, fields=fields, **earlier)


def _require_room(draft: Catalogue, change: Change) -> None:
    directory = LandmarkDirectory(draft)
    for before, after in change.landmarks:
        if after.merged_into and (joined := draft.landmarks[after.merged_into]).removed:
            raise ConflictError(f"the landmark '{joined.name}' was removed since: undo that first")
        if not after.is_live:
            require_own_name(directory, draft.landmarks[before.id])
            require_own_id(directory, draft.landmarks[before.id])


def _in_words(draft: Catalogue, change: Change, gone: Collection[Photo]) -> Iterator[str]:
    def names(landmarks: set[str | None]) -> str:
        if len(landmarks) > 1:
            return counted(len(landmarks), "landmark")
        return next(draft.landmarks[it].name if it else "no landmark" for it in landmarks)

    ended = {after.id: after for _, after in change.landmarks if not after.is_live}
    for landmark in ended.values():
        held = counted(sum(photo.landmark == landmark.id for photo in gone), "photo")
        yield (
            f"merged {landmark.name} into {names({landmark.merged_into})}"
            if landmark.merged_into
            else f"removed {landmark.name} and its {held}"
        )
    if homes := [photo.landmark for photo in gone if photo.landmark not in ended]:
        noun = "check photo" if change.of_checks else "photo"
        yield f"removed {counted(len(homes), noun)} of {names(set(homes))}"
    moves = _moves(draft, change.id).values()
    if homes := [move.after for move in moves if move.before not in ended]:
        yield f"moved {counted(len(homes), 'photo')} to {names(set(homes))}"
    if change.dismissed:
        yield f"dismissed {counted(len(change.dismissed), 'finding')}"
