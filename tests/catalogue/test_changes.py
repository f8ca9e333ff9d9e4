"""Undoing removals, moves, merges and dismissals."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import reduce
from itertools import permutations
from operator import xor

import pytest

from viewcone.coordinator.actions.sorting import Backwards
from viewcone.shared.catalogue import landmark_edits, photo_edits
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.changes import can_undo, forget_changes, recorded
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.format_2 import mark_moves
from viewcone.shared.catalogue.indexes import label_digest
from viewcone.shared.catalogue.records import Change, Details, Photo
from viewcone.shared.catalogue.undo import latest_undoable, undo
from viewcone.shared.errors import ConflictError
from viewcone.shared.upkeep.erasure import mark_erased

NOW = datetime.now(UTC)


@pytest.fixture
def draft():
    catalogue = Catalogue()
    for number, name in enumerate("ABCDE"):
        landmark = LandmarkDirectory(catalogue).add(name, f"id-{name}" if number % 2 else None)
        fields, position = {"about": name, name: "own"}, (number, 0) if number % 3 else None
        catalogue.landmarks[landmark.id] = replace(landmark, fields=fields, position=position)
        for id_ in (f"{name}{each}" for each in range(3)):
            catalogue.photos[id_] = Photo(id_, f"secret-{id_}", Details(landmark.id), "000000")
    return catalogue


def make(draft, edit, findings=()):
    change = Change(f"{len(draft.changes) + 1:06}", NOW)
    recorded(draft, change, edit, findings)
    return draft.changes.get(change.id)


def undo_change(draft, change):
    undo(draft, change.id)
    return draft.changes[change.id]


def contents(draft):
    labels = draft.labels()
    assert draft.labels_digest == reduce(xor, map(label_digest, labels, labels.values()), 0)
    tables = draft.photos, draft.landmarks, draft.tombstones
    return *map(dict, tables), set(draft.removed_photos), set(draft.dismissed)


@pytest.mark.parametrize("seed", range(20))
def test_undoing_in_reverse_passes_through_every_earlier_state(draft, seed):
    chance, history = random.Random(seed), []
    while len(live := [it.id for it in draft.live_landmarks()]) > 1 and len(draft.photos) > 1:
        (one, other), some = chance.sample(live, 2), chance.sample(sorted(draft.photos), 2)
        edit = chance.choice(
            [
                lambda it, a=one: landmark_edits.remove_landmark(it, a),
                lambda it, a=one, b=other: landmark_edits.merge_landmarks(it, a, b),
                lambda it, ids=some: photo_edits.remove_photos(it, ids),
                lambda it, ids=some, a=one: photo_edits.move_photos(it, ids, a),
                lambda it, ids=some: it.dismissed.add(ids[0]),
            ]
        )
        before, change = contents(draft), make(draft, edit, some)
        assert (change is None) == (contents(draft) == before)
        history += [(before, change)] if change else []
    assert latest_undoable(draft) in ("000000", None)
    for before, change in reversed(history):
        assert can_undo(draft, change)
        undone = undo_change(draft, change)
        assert not (can_undo(draft, undone) or undone.left_out)
        assert contents(draft) == before


def test_what_was_changed_since_stays(draft):
    merge = make(draft, lambda it: landmark_edits.merge_landmarks(it, "A", "B"))
    landmark_edits.describe_landmark(draft, "B", {"about": "new", "B": ""})
    photo_edits.move_photos(draft, ["A0"], None)
    assert undo_change(draft, merge).left_out == 1
    assert LandmarkDirectory(draft).find("B").fields == {"about": "new"}
    assert list(draft.photo_ids_of(LandmarkDirectory(draft).find("A").id)) == ["A1", "A2"]


def test_a_name_that_was_taken_since_refuses_the_undo(draft):
    removal = make(draft, lambda it: landmark_edits.remove_landmark(it, "A"))
    LandmarkDirectory(draft).add("A", None)
    with pytest.raises(ConflictError, match="already a landmark 'A'"):
        undo_change(draft, removal)


@pytest.mark.parametrize("own_id", [None, "id-B"])
@pytest.mark.parametrize("is_merged", [False, True])
def test_a_namesake_that_was_there_before_does_not_refuse_the_undo(draft, own_id, is_merged):
    # As two scopes may have made them.
    twin = LandmarkDirectory(draft).add("B" if own_id else "A", own_id)
    before = contents(draft)
    if is_merged:
        other = draft.photos["B0" if own_id else "A0"].landmark
        change = make(draft, lambda it: landmark_edits.merge_landmarks(it, twin.id, other))
    else:
        change = make(draft, lambda it: landmark_edits.remove_landmark(it, twin.id))
    undo_change(draft, change)
    assert contents(draft) == before


def test_a_survivor_that_took_the_name_since_refuses_the_undo_of_a_merge(draft):
    merge = make(draft, lambda it: landmark_edits.merge_landmarks(it, "B", "A"))
    landmark_edits.rename_landmark(draft, "A", "B")
    with pytest.raises(ConflictError, match="already a landmark 'B'"):
        undo_change(draft, merge)


@pytest.mark.parametrize("removed_at", range(3))
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_merges_and_a_removal_are_undone_in_any_order(draft, removed_at, order):
    before = draft.labels()
    edits = [
        lambda it: landmark_edits.merge_landmarks(it, "A", "C"),
        lambda it: landmark_edits.merge_landmarks(it, "C", "E"),
    ]
    edits.insert(removed_at, lambda it: photo_edits.remove_photos(it, ["A0"]))
    changes = [make(draft, edit) for edit in edits]
    for at in order:
        undo_change(draft, changes[at])
    assert draft.labels() == before
    assert not any(photo.corrections for photo in draft.photos.values())


def test_an_erasure_reaches_what_waits_and_time_takes_the_rest(draft):
    removal = make(draft, lambda it: landmark_edits.remove_landmark(it, "A"))
    make(draft, lambda it: photo_edits.remove_photos(it, ["B0"]))
    mark_erased(draft, {"A0": draft.tombstones["A0"]})
    del draft.tombstones["A0"]  # as its sweep does
    assert "secret-A0" not in str(list(draft.tree.scan()))
    assert undo_change(draft, removal).left_out == 1 and "A0" not in draft.photos
    forget_changes(draft, NOW)
    assert draft.restorable() == ["B0"]
    forget_changes(draft, NOW + timedelta(seconds=1))
    assert not draft.restorable() and not draft.changes


def test_a_move_that_format_2_recorded_is_undone(draft):
    before, home = contents(draft), draft.photos["A0"].landmark
    photo_edits.move_photos(draft, ["A0"], None)
    draft.changes["000001"] = Change("000001", NOW, summary="moved", photos=1)
    draft.tree.put("moved/000001/A0", {"before": home, "after": None})
    mark_moves(draft)
    assert not undo_change(draft, draft.changes["000001"]).left_out and contents(draft) == before


def test_a_forgotten_move_leaves_no_mark_even_on_a_photo_that_was_out(draft):
    before = contents(draft)
    make(draft, lambda it: photo_edits.move_photos(it, ["A0", "A1"], None))
    removal = Change("000009", NOW + timedelta(days=1))
    recorded(draft, removal, lambda it: photo_edits.remove_photos(it, ["A0"]))
    forget_changes(draft, NOW + timedelta(seconds=1))
    undo(draft, removal.id)
    photo_edits.move_photos(draft, ["A0", "A1"], draft.photos["A2"].landmark)
    assert contents(draft) == before


def test_a_list_read_backwards_is_sliced_like_any_other():
    for stop in (0, 3, 9):
        backwards, plain = Backwards(range(9), stop), list(range(stop, 9))[::-1]
        assert list(backwards) == plain
        assert all(backwards[a:b] == plain[a:b] for a in range(11) for b in range(11))
