import time

import pytest

from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.landmark_edits import merge_landmarks
from viewcone.shared.catalogue.landmark_import import LandmarkRow, import_landmarks
from viewcone.shared.errors import UnavailableError
from viewcone.shared.feedback.answer_ids import DAY_S
from viewcone.shared.feedback.counts import AnswerCounter
from viewcone.shared.feedback.expiry import expire_feedback
from viewcone.shared.feedback.report import field_report
from viewcone.shared.hashes import landmark_id
from viewcone.shared.store import keys

NAMES = ["Busy", "Failing", "Greedy", "Quiet"]


@pytest.fixture
def tally(store):
    rows = [LandmarkRow(name, None, None, {}) for name in NAMES]
    edit_catalogue(store, lambda draft: import_landmarks(draft, rows))
    return AnswerCounter(store)


def count(tally, name, weeks_ago=0, **counts):
    events = [(landmark_id(name), what) for what, times in counts.items() for _ in range(times)]
    tally.add(time.time() - weeks_ago * 7 * DAY_S, events)


def test_the_share_of_failures_decides_and_one_stray_photo_does_not(store, tally):
    count(tally, "Busy", named=500, nearby=40)
    count(tally, "Failing", named=1, nearby=4, missed=3)
    count(tally, "Greedy", named=20, corrected=12)
    count(tally, "Quiet", nearby=1)
    tally.save()
    assert [(row.landmark, row.advice) for row in field_report(store).items] == [
        ("Failing", "add photos"),
        ("Greedy", "check its photos"),
        ("Quiet", None),
        ("Busy", None),
    ]


def test_weeks_and_merged_landmarks_add_up_until_they_expire(store, tally):
    for weeks_ago, name in [(0, "Busy"), (1, "Quiet"), (10, "Busy"), (60, "Busy")]:
        count(tally, name, weeks_ago, named=2)
    tally.save()
    edit_catalogue(store, lambda draft: merge_landmarks(draft, "Quiet", "Busy"))
    [row] = field_report(store).items
    assert (row.landmark, row.named, len(row.weeks)) == ("Busy", 4, 2)
    expire_feedback(store)
    assert field_report(store, weeks=100).items[0].named == 6


def test_a_save_whose_reply_was_lost_neither_loses_nor_doubles(store, tally, monkeypatch):
    def put_and_fail(key, data, put=store.backend.put):
        put(key, data)
        raise UnavailableError("no reply")

    count(tally, "Busy", named=3)
    with monkeypatch.context() as patch, pytest.raises(UnavailableError):
        patch.setattr(store.backend, "put", put_and_fail)
        tally.save()
    [first] = store.entries(keys.COUNTS)
    tally.save()
    [second] = store.entries(keys.COUNTS)
    tally.save()
    assert first != second and store.entries(keys.COUNTS) == [second]
    assert field_report(store).items[0].named == 3
