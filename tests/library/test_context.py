"""What an answer says that position and heading did is true."""

import io

import pytest
from PIL import Image

from viewcone import Recognizer
from viewcone.coordinator.demo.town import photograph, plan_town
from viewcone.shared.context.geodesy import destination

TOWN = plan_town(4)


def before(building, metres=60):
    latitude, longitude = destination(building.position, building.facing, metres)
    return {"latitude": latitude, "longitude": longitude, "heading": building.facing + 180}


def untagged(building, view=99):
    return photograph(building, view, (400, 300), tagged=False)


def faint(side):
    Image.open(io.BytesIO(untagged(TOWN[0]))).resize((side, side * 3 // 4)).save(
        file := io.BytesIO(), "PNG"
    )
    return file.getvalue()


@pytest.mark.parametrize(
    ("tags", "text", "report"),
    [
        ({}, "not used", ("not used", None, None)),
        (before(TOWN[0]), "agreed", ("weighed", True, True)),
        (
            before(TOWN[0]) | {"heading": None},
            "it was nearby, and there was no heading",
            ("weighed", True, None),
        ),
        (
            before(TOWN[0]) | {"heading": TOWN[0].facing},
            "it was nearby, but the camera faced away",
            ("weighed", True, False),
        ),
        (
            before(TOWN[0]) | {"accuracy": 3e6},
            "the position was too rough to use",
            ("too rough", None, None),
        ),
        (
            before(TOWN[0], 9000),
            "no landmark was nearby, so content alone decided",
            ("nothing nearby", False, True),
        ),
        (
            before(TOWN[1]) | {"heading": None},
            "overruled by a clear match",
            ("weighed", False, None),
        ),
    ],
)
def test_the_text_and_the_report_follow_the_tags(recognizer, tags, text, report):
    answer = recognizer.recognize(untagged(TOWN[0]), **tags)
    told = answer.context_report
    assert (answer.landmark, answer.context) == (TOWN[0].name, text)
    assert (told.effect, told.near, told.facing) == report


def test_a_position_that_is_too_rough_changes_nothing(recognizer):
    for photo in map(faint, range(20, 80, 10)):
        rough = recognizer.recognize(photo, **before(TOWN[0]), accuracy=500)
        assert rough.context_report.effect == "too rough"
        assert rough.candidates == recognizer.recognize(photo).candidates


def test_a_landmark_with_no_position_is_not_said_to_agree():
    pairs = [(untagged(TOWN[0], view), "Unplaced") for view in range(3)]
    pairs += [(photograph(TOWN[1], view, (400, 300)), "Placed") for view in range(3)]
    answer = Recognizer.fit(pairs, deep=False).recognize(untagged(TOWN[0]), **before(TOWN[1]))
    assert (answer.landmark, answer.context) == ("Unplaced", "it has no position to compare")


def test_another_continent_counts_against_a_match_and_a_wrong_fix_does_not(recognizer):
    photos, abroad = list(map(faint, range(40, 200, 20))), {"latitude": -30, "longitude": 140}
    plain, off, remote = (
        [recognizer.recognize(photo, **tags) for photo in photos]
        for tags in ({}, before(TOWN[0], 5000), abroad)
    )
    assert [each.landmark for each in off] == [each.landmark for each in plain]
    assert sum(bool(it.landmark) for it in remote) < sum(bool(it.landmark) for it in plain)
    assert {it.context for it in remote} == {"its distance counted against the first candidate"}


def test_context_lifts_a_fair_match_and_alone_names_nothing(recognizer):
    named = [
        [bool(recognizer.recognize(faint(side), **tags).landmark) for tags in ({}, before(TOWN[0]))]
        for side in range(4, 100, 2)
    ]
    assert named[0] == [False, False] and named[-1] == [True, True]
    assert [False, True] in named and [True, False] not in named


def test_strictness_multiplies_the_odds_that_a_name_needs(recognizer):
    answers = {photo: recognizer.recognize(photo) for photo in map(faint, range(4, 100, 2))}
    doubtful = {photo: it.confidence for photo, it in answers.items() if 0.1 < it.confidence < 0.9}
    assert doubtful
    for photo, confidence in doubtful.items():
        odds = confidence / (1 - confidence)
        assert recognizer.recognize(photo, strictness=0.99 * odds).landmark
        assert not recognizer.recognize(photo, strictness=1.01 * odds).landmark
