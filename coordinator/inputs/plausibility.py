"""Warns of positions that lie far from where they should, as swapped coordinates do."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from viewcone.coordinator.inputs.geometry import area_of, is_wgs84
from viewcone.coordinator.inputs.notes import quoted
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.context.geodesy import Position, distances_and_bearings, median_position
from viewcone.shared.names import some_of

# A mountain is photographed from this far, and a grid is used this far past its edge.
_FAR_KM = 100
_MOST_PHOTOS = 25


class _Claim(NamedTuple):
    name: str
    position: Position
    expected: Position


def outside_grid(named: Iterable[tuple[str, Position | None]], crs: str | None) -> list[str]:
    if not crs or is_wgs84(crs) or not (area := area_of(crs)):
        return []
    claims = (_Claim(name, at, _nearest_in(area, at)) for name, at in named if at)
    return _warnings(claims, f"the area of {quoted(crs)}", "X is north in some grids")


def far_from_photos(catalogue: Catalogue, landmarks: Iterable[Landmark]) -> list[str]:
    claims = []
    for landmark in landmarks:
        if landmark.position:
            photos = catalogue.photos_of(landmark.id)[:_MOST_PHOTOS]
            if taken := [at for photo in photos if (at := photo.tags.position)]:
                middle = median_position(np.array(taken))
                claims.append(_Claim(landmark.name, landmark.position, middle))
    return _warnings(claims, "its own photos", "Some lists give the longitude first")


def _warnings(claims: Iterable[_Claim], source: str, hint: str) -> list[str]:
    far = [
        (claim, km)
        for claim in claims
        if claim.position != claim.expected
        and (km := distances_and_bearings(claim.position, claim.expected)[0][0] / 1000) > _FAR_KM
    ]
    if not far:
        return []
    (name, _, (latitude, longitude)), km = far[0]
    others = some_of(quoted(claim.name) for claim, _ in far[1:])
    return [
        f"{quoted(name)} is {km:,.0f} km from {source}, at {latitude:.2f}, {longitude:.2f}."
        f"{others and f' Also far: {others}.'} Are latitude and longitude "
        f"swapped? {hint}. Give --column latitude=HEADING and longitude=HEADING."
    ]


def _nearest_in(area: tuple[float, float, float, float], position: Position) -> Position:
    (west, south, east, north), (latitude, longitude) = area, position
    if (longitude - west) % 360 > east - west + 360 * (east < west):  # it may span the date line
        longitude = west if (west - longitude) % 360 < (longitude - east) % 360 else east
    return min(max(latitude, south), north), longitude
