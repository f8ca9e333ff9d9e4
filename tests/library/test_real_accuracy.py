"""Floors on real photos, under the shipped scorer and threshold. It was fitted on these sets, so
they guard against a loss, and are no measure of accuracy."""

import csv

import pytest

from benchmarks.accuracy.sets import DATA, STRANGERS_TO_TEST, labelled
from viewcone import Recognizer

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"the real photos are not in {DATA}")


def named_rightly(recognizer, photos):
    names = [(recognizer.recognize(path).landmark, truth) for path, truth in photos]
    assert all(name in (None, truth) for name, truth in names)
    return sum(name == truth for name, truth in names) / len(names)


def test_places_learnt_by_day_are_named_by_night():
    recognizer = Recognizer.fit(DATA / "gardens" / "train")
    assert named_rightly(recognizer, labelled("gardens/test")[::2]) >= 0.45
    assert not any(recognizer.recognize(path).landmark for path in STRANGERS_TO_TEST[:10])


def test_buildings_are_named_however_they_were_photographed():
    first, test = (
        [it for it in labelled(f"stockholm/{part}") if it[1] <= "building20"]
        for part in ("train", "test")
    )
    recognizer = Recognizer.fit(first)
    assert named_rightly(recognizer, test) == 1
    with (DATA / "reported" / "expected.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.reader(file) if "catalogue: stockholm" in row[1]]
    reported = [
        (DATA / "reported" / case / "query.jpg", right.split()[0]) for case, _, right, _ in rows
    ]
    assert len(reported) == 8 and named_rightly(recognizer, reported) == 1
