"""Which landmarks a photo can show, by its position and heading (Chen et al. 2014, section IV).

What is not known excludes nothing: a photo with no tags, or a landmark with no place.
"""

from collections.abc import Sequence

import numpy as np

from viewcone.shared.config import ContextConfig
from viewcone.shared.context.geodesy import (
    Position,
    angle_between,
    destination,
    distances_and_bearings,
)
from viewcone.shared.context.place import Place
from viewcone.shared.photos.tags import Tags


def nearby(places: Sequence[Place | None], tags: Tags) -> np.ndarray:
    """(n,) mask of the landmarks within reach of the camera: 200 m, or more for a tower."""
    if tags.position is None:
        return np.ones(len(places), dtype=bool)
    distances, _ = sightlines(places, tags.position)
    reaches = np.array([place.reach_m if place else np.inf for place in places])
    return np.isnan(distances) | (distances <= reaches)


def in_viewcone(places: Sequence[Place | None], tags: Tags, config: ContextConfig) -> np.ndarray:
    """(n,) mask of the nearby landmarks within ±30° of the heading, seen from 50 m behind."""
    mask = nearby(places, tags)
    if tags.position is None or tags.heading is None:
        return mask
    apex = destination(tags.position, tags.heading + 180, config.apex_behind_m)
    _, (axis,) = distances_and_bearings(apex, tags.position)
    near = np.flatnonzero(mask).tolist()
    _, bearings = sightlines([places[index] for index in near], apex)
    mask[near] = np.isnan(bearings) | (angle_between(bearings, axis) <= config.half_angle)
    return mask


def sightlines(places: Sequence[Place | None], origin: Position) -> tuple[np.ndarray, np.ndarray]:
    """(n,) distances in metres and bearings from `origin`; NaN for a landmark with no place."""
    positions = [place.position if place else (np.nan, np.nan) for place in places]
    return distances_and_bearings(origin, positions)
