"""The list of changes. `undo.py` takes any of them back.

A change leaves a mark with its id on each record that it touches, and the index finds a change's
marks. Its own row says what it did, and holds nothing of a photo but ids. So an erasure, which
takes a photo's record away, reaches every change.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import chain
from typing import TypeVar

from viewcone.shared.catalogue import indexes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.landmark_edits import name_rivals, own_id_rivals
from viewcone.shared.catalogue.records import Change, Correction, Landmark, Photo
from viewcone.shared.catalogue.tables import RecordTable, names_under
from viewcone.shared.errors import NotFoundError
from viewcone.shared.names import counted, some_of

T = TypeVar("T")
R = TypeVar("R", Landmark, Photo)

MOST_SHOWN = 4


def recorded(
    draft: Catalogue,
    change: Change,
    edit: Callable[[Catalogue], T],
    findings: Collection[str] = (),
) -> T:
    """Run `edit`, which may dismiss these findings. If it changes anything, list `change`."""
    # An ingest marks what it touches by itself.
    landmarks, photos, checks = (
        ({}, {}, {})
        if change.is_ingest
        else (_earlier(draft.landmarks), _earlier(draft.photos), _earlier(draft.checks))
    )
    standing = [each for each in findings if each not in draft.dismissed]
    result = edit(draft)
    withdrawn_checks = [it for it in checks.values() if it.id not in draft.checks]
    for photo in [*withdrawn_checks, *photos.values()]:
        _mark(draft, change.id, photo)
    change = replace(
        change,
        # A place may be one photo's position, which an erasure would have to reach.
        landmarks=tuple(
            (replace(before, place=None), replace(draft.landmarks[id_], place=None))
            for id_, before in landmarks.items()
        ),
        namesakes=tuple(sorted(_namesakes(draft, landmarks))),
        dismissed=tuple(each for each in standing if each in draft.dismissed),
        of_checks=bool(withdrawn_checks),
        scope=draft.scope,
    )
    if (change := _described(draft, change)).summary:
        draft.changes[change.id] = change
    return result


def find_change(catalogue: Catalogue, id_: str, since: datetime) -> Change:
    if not (change := catalogue.changes.get(id_)) or change.made_at < since:
        raise NotFoundError(f"there is no change '{id_}'; it may be too old to undo")
    return change


def can_undo(catalogue: Catalogue, change: Change) -> bool:
    has_marks = names_under(catalogue.tree, indexes.marks_of(change.id))
    return not change.undone and any((has_marks, change.landmarks, change.dismissed, change.photos))


def forget_changes(draft: Catalogue, before: datetime) -> None:
    """An ingest's marks stay, as it can be undone for as long as its photos are there."""
    for change in [each for each in draft.changes.values() if each.made_at < before]:
        del draft.changes[change.id]
        for photo in list(names_under(draft.tree, indexes.piled_of_change(change.id))):
            del draft.pile[photo]
        if change.is_ingest:
            continue
        for photo in list(names_under(draft.tree, indexes.tombstones_of_change(change.id))):
            draft.tombstones[photo] = replace(draft.tombstones[photo], taken_by=None, photo=None)
        for moved in list(draft.photos.under(indexes.photos_of_change(change.id))):
            kept = tuple(it for it in moved.corrections if it.job != change.id)
            draft.photos[moved.id] = replace(moved, corrections=kept)


def moved_by(change: str, photo: Photo, before: str | None, after: str | None) -> Photo:
    """The photo with the mark of a move between these landmarks."""
    ends = (replace(photo.details, landmark=landmark) for landmark in (before, after))
    move = Correction(change, next(ends), next(ends), photo.filed_under, by_hand=True)
    return replace(photo, corrections=(*photo.corrections, move))


def _namesakes(draft: Catalogue, earlier: Mapping[str, Landmark]) -> set[str]:
    """See `Change.namesakes`. `earlier` has the changed landmarks as they were."""
    directory, found = LandmarkDirectory(draft), set[str]()
    for ended in (it for it in earlier.values() if not draft.landmarks[it.id].is_live):
        found.update(rival.id for rival in name_rivals(directory, ended))
        # The survivor of a merge may have taken the own id only now.
        owners = (earlier.get(it.id, it) for it in own_id_rivals(directory, ended))
        found.update(owner.id for owner in owners if owner.own_id == ended.own_id)
    return found


def _mark(draft: Catalogue, change: str, before: Photo) -> None:
    if not (now := draft.photos.get(before.id)):
        # Its record waits in its tombstone, where reclaim keeps it and an erasure reaches it.
        tombstone = draft.tombstones[before.id]
        draft.tombstones[before.id] = replace(tombstone, taken_by=change, photo=before)
    elif now.landmark != before.landmark:
        draft.photos[now.id] = moved_by(change, now, before.landmark, now.landmark)
    elif now.details.regions != before.details.regions:
        mark = Correction(change, before.details, now.details, now.filed_under, by_hand=True)
        draft.photos[now.id] = replace(now, corrections=(*now.corrections, mark))


def _earlier(table: RecordTable[R]) -> dict[str, R]:
    """A dict that from now on collects the earlier form of each record that changes."""
    records: dict[str, R] = {}
    notify = table.on_change

    def note(before: R | None, after: R | None) -> None:
        if before:
            records.setdefault(before.id, before)
        notify(before, after)

    table.on_change = note
    return records


def _described(draft: Catalogue, change: Change) -> Change:
    """The change with its summary and pictures, which are read from its marks."""
    added, moved, changed = list[Photo](), list[Photo](), list[Photo]()
    for photo in draft.photos.under(indexes.photos_of_change(change.id)):
        before = next((it.before for it in photo.corrections if it.job == change.id), None)
        if not before:
            added.append(photo)
        else:
            (changed if before.landmark == photo.landmark else moved).append(photo)
    tombstones = draft.tombstones.under(indexes.tombstones_of_change(change.id))
    gone = [
        tombstone.photo for tombstone in tombstones if tombstone.photo and not tombstone.replaced_by
    ]
    checks = list(draft.checks.under(indexes.checks_of_change(change.id)))
    taken_in = {photo.id for photo in (*added, *checks)}
    rejected, left_out = (
        [photo for photo in names_under(draft.tree, marks(change.id)) if photo not in taken_in]
        for marks in (indexes.reviews_of_change, indexes.piled_of_change)
    )
    suspects = list(filter(None, map(draft.photos.get, change.dismissed)))
    ended = {after.id: after for _, after in change.landmarks if not after.is_live}

    def names(landmarks: Sequence[str | None]) -> str:
        return some_of(draft.landmarks[it].name if it else "“No landmark”" for it in landmarks)

    def phrase(pattern: str, photos: Sequence[Photo], noun: str = "photo") -> Iterator[str]:
        if photos:
            yield pattern.format(counted(len(photos), noun), names([it.landmark for it in photos]))

    def ending(landmark: Landmark) -> str:
        if landmark.merged_into:
            return f"merged {landmark.name} into {names([landmark.merged_into])}"
        held = sum(photo.landmark == landmark.id for photo in gone)
        return f"removed {landmark.name} and its {counted(held, 'photo')}"

    pairs = [finding.split("+") for finding in change.dismissed if "+" in finding]
    phrases = chain(
        map(ending, ended.values()),
        phrase("added {} to {}", added),
        phrase("added {} of {}", checks, "check photo"),
        phrase(
            "removed {} of {}",
            [photo for photo in gone if photo.landmark not in ended],
            "check photo" if change.of_checks else "photo",
        ),
        phrase(
            "moved {} to {}",
            [
                it
                for it in moved
                if (was := it.corrections[-1].before) and was.landmark not in ended
            ],
        ),
        phrase("changed {} of {}" if change.is_ingest else "changed regions on {} of {}", changed),
        phrase("dismissed {} on {}", suspects, "finding"),
        (f"dismissed the finding on {names(pair)}" for pair in pairs),
        [f"rejected {counted(len(rejected), 'photo')} from the inbox"] if rejected else [],
        [f"left {counted(len(left_out), 'photo')} out of the pile"] if left_out else [],
    )
    touched = [photo.id for photo in (*added, *checks, *gone, *moved, *changed)]
    covers = [photo for pair in pairs for it in pair for photo in draft.photo_ids_of(it)[:1]]
    shown = [*touched, *(photo.id for photo in suspects), *covers, *rejected, *left_out]
    return replace(
        change, summary=", ".join(phrases), photos=len(touched), shown=tuple(shown[:MOST_SHOWN])
    )
