"""Distances and bearings on the WGS 84 ellipsoid, for single points or whole arrays."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from pyproj import Geod

Position = tuple[float, float]


def distances_and_bearings(origin: Position, targets: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Metres, and degrees clockwise from north, from `origin` to each of `targets`.

    `targets` is (n, 2): latitudes and longitudes. Both results are (n,).
    """
    latitudes, longitudes = np.asarray(targets, dtype=float).reshape(-1, 2).T
    origin_latitudes, origin_longitudes = np.full((len(latitudes), 2), origin, dtype=float).T
    bearings, _, distances = _ellipsoid().inv(
        origin_longitudes.tolist(),
        origin_latitudes.tolist(),
        longitudes.tolist(),
        latitudes.tolist(),
    )
    return np.array(distances), np.array(bearings) % 360


def destination(origin: Position, bearing: float, distance_m: float) -> Position:
    """Where one arrives after `distance_m` along `bearing`."""
    longitude, latitude, _ = _ellipsoid().fwd(origin[1], origin[0], bearing, distance_m)
    return latitude, longitude


def angle_between(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """The smaller angle between two bearings, 0 to 180 degrees."""
    return np.abs((np.subtract(first, second) + 180) % 360 - 180)


def median_position(positions: np.ndarray) -> Position:
    """The middle of (n, 2) positions, taken in space so that the date line is no edge."""
    latitudes, longitudes = np.radians(positions).T
    equatorial = np.cos(latitudes) * np.exp(1j * longitudes)
    middle = np.median(equatorial.real) + 1j * np.median(equatorial.imag)
    latitude = np.arctan2(np.median(np.sin(latitudes)), abs(middle))
    return float(np.degrees(latitude)), float(np.angle(middle, deg=True))


@cache
def _ellipsoid() -> "Geod":
    # Most commands never measure a distance, and should not wait for PROJ to load.
    from pyproj import Geod

    return Geod(ellps="WGS84")
