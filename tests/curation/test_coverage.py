"""What to photograph next."""

from dataclasses import replace
from datetime import datetime
from xml.etree import ElementTree

import numpy as np
import pytest

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.records import Details, Landmark, Photo
from viewcone.shared.context.daylight import is_night, solar_time
from viewcone.shared.context.geodesy import angle_between, destination
from viewcone.shared.context.place import Place
from viewcone.shared.curation.audit import find_suspects
from viewcone.shared.curation.coverage import gaps_of
from viewcone.shared.curation.suspects import CrossCheck
from viewcone.shared.photos.tags import Tags

HALL = Landmark("hall", "Hall", place=Place(latitude=47, longitude=8))


def taken_from(bearing, **changes):
    latitude, longitude = destination(HALL.place.position, bearing, 50)
    tags = Tags(latitude=latitude, longitude=longitude)
    return Photo(f"{bearing}", "", Details(HALL.id), "", recorded=tags, **changes)


@pytest.mark.parametrize("side", range(8))
def test_the_side_that_is_left_out_is_the_one_to_photograph(side):
    bearings = (np.arange(0, 360, 10) + np.random.default_rng(side).uniform(-4, 4, 36)).tolist()
    assert not list(gaps_of(HALL, list(map(taken_from, bearings)), (), False))
    photos = [taken_from(it) for it in bearings if angle_between(it, 45 * side) > 45]
    first = max(gaps_of(HALL, photos, (), False), key=lambda gap: gap.share)
    assert (first.lack, first.sides, first.bearing) == ("missing side", [side], 45 * side)
    assert first.standpoint == pytest.approx(taken_from(45 * side).tags.position, abs=1e-5)


def test_a_night_is_asked_for_only_where_visitors_fail_and_there_is_none():
    noon, evening = datetime(2026, 12, 1, 12), datetime(2026, 12, 1, 20)
    assert is_night(47, solar_time(180, noon.timestamp())) != is_night(
        47, solar_time(0, noon.timestamp())
    )
    assert not is_night(70, datetime(2026, 6, 21, 0))
    for time, fails, is_asked in ((noon, True, True), (noon, False, False), (evening, True, False)):
        gaps = gaps_of(HALL, [taken_from(0, taken_at=time)], (), fails)
        assert ("night" in [gap.lack for gap in gaps]) == is_asked


def test_a_walk_whose_photos_match_nothing_has_no_suspects():
    catalogue = Catalogue()
    catalogue.landmarks[HALL.id] = HALL
    for photo in map(taken_from, range(0, 360, 60)):
        catalogue.photos[photo.id] = replace(photo, recorded=Tags())
    assert find_suspects(catalogue, {it: CrossCheck([], [], {}) for it in catalogue.photos}) == []


def test_the_list_goes_out_as_waypoints_and_names_stay_text(trained, tmp_path):
    name = "<b>Hall</b> & Co"
    trained.run("landmarks", "rename", trained.json("landmarks")[0]["id"], name)
    errands = trained.json("coverage", "--gpx", tmp_path / "survey.gpx")
    assert [it["worth"] for it in errands] == sorted((it["worth"] for it in errands), reverse=True)
    points = list(ElementTree.parse(tmp_path / "survey.gpx").getroot())
    assert [float(it.get("lat")) for it in points] == [round(it["latitude"], 5) for it in errands]
    assert any(point[0].text.endswith(name) for point in points)
