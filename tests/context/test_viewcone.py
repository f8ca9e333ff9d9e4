import pytest

from viewcone.shared.config import ContextConfig
from viewcone.shared.context import viewcone
from viewcone.shared.context.geodesy import destination
from viewcone.shared.context.place import Place
from viewcone.shared.context.viewcone import nearby
from viewcone.shared.photos.tags import Tags

HERE = 51.75, -1.25


def in_viewcone(places, tags):
    return viewcone.in_viewcone(places, tags, ContextConfig())


def place(origin, bearing, metres, **fields):
    latitude, longitude = destination(origin, bearing, metres)
    return Place(latitude=latitude, longitude=longitude, **fields)


def camera(position, heading=None):
    return Tags(latitude=position[0], longitude=position[1], heading=heading)


def test_nearby_ends_at_200_metres_unless_the_landmark_is_seen_from_afar():
    places = [place(HERE, 70, 199), place(HERE, 70, 201), place(HERE, 70, 900, reach_m=1000)]
    assert nearby(places, camera(HERE)).tolist() == [True, False, True]


@pytest.mark.parametrize("position", [HERE, (-16.8, 179.9999), (-16.8, -179.9999), (89.999, 0)])
@pytest.mark.parametrize("heading", [0, 5, 90, 180, 270, 355])
def test_the_cone_is_the_same_across_north_and_the_date_line(position, heading):
    # Level with the camera, the cone is 50 m × tan 30° = 28.9 m to either side.
    # At 150 m its edge lies 30° + asin(50 sin 30° / 150) = 39.6° off the heading.
    inside = [(0, 199), (90, 28), (-90, 28), (39, 150), (-39, 150), (180, 49)]
    outside = [(0, 201), (90, 30), (-90, 30), (40, 150), (-40, 150), (180, 51)]
    places = [place(position, heading + turn, metres) for turn, metres in inside + outside]
    assert in_viewcone(places, camera(position, heading)).tolist() == [True] * 6 + [False] * 6


def test_what_is_unknown_excludes_nothing():
    places = [None, place(HERE, 180, 100), place(HERE, 0, 5000)]
    assert in_viewcone(places, Tags()).tolist() == [True, True, True]
    assert in_viewcone(places, Tags(heading=0)).tolist() == [True, True, True]
    assert in_viewcone(places, camera(HERE)).tolist() == [True, True, False]
    assert in_viewcone(places, camera(HERE, 0)).tolist() == [True, False, False]


def test_no_landmarks():
    assert in_viewcone([], camera(HERE, 0)).shape == (0,)
