"""Which views a landmark's photos lack."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from viewcone.shared.catalogue.records import Landmark, Photo
from viewcone.shared.context.daylight import is_night
from viewcone.shared.context.geodesy import (
    Position,
    angle_between,
    destination,
    distances_and_bearings,
)

Lack = Literal["no photos", "few photos", "missing side", "thin side", "lone views", "night"]

SIDES = "north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west"
SAME_SIDE = 40.0  # degrees: photos from further apart seldom match
ENOUGH = 3  # photos of a side, or of a landmark whose sides are not known
USUAL_DISTANCE_M = 40.0
# Roughly, the share of a landmark's visitors that each one fails.
_SHARES: dict[Lack, float] = {
    "no photos": 1,
    "few photos": 0.3,
    "missing side": 1 / len(SIDES),
    "thin side": 0.4 / len(SIDES),
    "lone views": 0.1,
    "night": 0.3,
}


class Gap(NamedTuple):
    lack: Lack
    share: float
    standpoint: Position | None
    sides: Sequence[int] = ()  # of `SIDES`, next to each other
    bearing: float | None = None  # from the landmark to the standpoint


def gaps_of(
    landmark: Landmark, photos: Sequence[Photo], lone: Collection[str], fails_by_night: bool
) -> Iterator[Gap]:
    """`lone` photos match no other, so they are little to go on."""
    position = landmark.place.position if landmark.place else None
    located = [photo for photo in photos if photo.tags.position]
    lacks: list[Lack] = []
    if position and len(located) > len(photos) / 2:
        yield from _sides(position, located, lone)
    elif len(photos) < ENOUGH:
        lacks.append("few photos" if photos else "no photos")
    elif any(photo.id in lone for photo in photos):
        lacks.append("lone views")
    times = filter(None, (photo.taken_at for photo in photos))
    if fails_by_night and position and not any(is_night(position[0], it) for it in times):
        lacks.append("night")
    yield from (Gap(lack, _SHARES[lack], position) for lack in lacks)


def _sides(position: Position, photos: Sequence[Photo], lone: Collection[str]) -> Iterator[Gap]:
    distances, bearings = distances_and_bearings(
        position, np.array([it.tags.position for it in photos])
    )
    step, weights = 360 / len(SIDES), [0.5 if photo.id in lone else 1 for photo in photos]
    counts = (angle_between(step * np.arange(len(SIDES))[:, None], bearings) < SAME_SIDE) @ weights
    distance_m = max(float(np.median(distances)), USUAL_DISTANCE_M)
    wanting: dict[Lack, np.ndarray] = {
        "missing side": counts == 0,
        "thin side": (counts > 0) & (counts < ENOUGH),
    }
    for lack, is_wanting in wanting.items():
        for sides in _runs(is_wanting.tolist()):
            bearing = step * (sides[0] + (len(sides) - 1) / 2) % 360
            standpoint = destination(position, bearing, distance_m)
            yield Gap(lack, _SHARES[lack] * len(sides), standpoint, sides, bearing)


def _runs(ring: Sequence[bool]) -> Iterator[list[int]]:
    """Runs of neighbouring true places in a ring, each at most as wide as one photo can serve."""
    start, run = ring.index(False) if False in ring else 0, list[int]()
    for side in ((start + step) % len(ring) for step in range(len(ring))):
        if run and (not ring[side] or len(run) == 3):
            yield run
            run = []
        run += [side] * ring[side]
    if run:
        yield run
