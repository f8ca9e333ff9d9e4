import numpy as np
import pytest

from viewcone.shared.context.geodesy import (
    angle_between,
    destination,
    distances_and_bearings,
    median_position,
)


def test_a_degree_along_the_equator_and_along_a_meridian():
    distances, bearings = distances_and_bearings((0, 0), [(0, 1), (1, 0), (0, -1)])
    assert distances == pytest.approx([111_319.5, 110_574.4, 111_319.5], abs=0.1)
    assert bearings == pytest.approx([90, 0, 270])


def test_going_somewhere_and_measuring_the_way_agree():
    random = np.random.default_rng(0)
    for latitude, longitude, bearing, metres in random.uniform(
        [-89, -180, 0, 1], [89, 180, 360, 50_000], (100, 4)
    ):
        origin = latitude, longitude
        distances, bearings = distances_and_bearings(origin, destination(origin, bearing, metres))
        assert (distances[0], bearings[0]) == pytest.approx((metres, bearing))


def test_angles_wrap_at_north():
    assert angle_between([350, 10, 0, 90], [10, 350, 180, 90]).tolist() == [20, 20, 180, 0]


def test_the_median_crosses_the_date_line_and_ignores_a_stray():
    latitude, longitude = median_position(np.array([(-17, 179.999), (-17, -179.999), (50, 8)]))
    assert latitude == pytest.approx(-17, abs=0.01)
    assert abs(longitude) == pytest.approx(180, abs=0.01)
