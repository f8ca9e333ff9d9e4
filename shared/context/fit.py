"""Position and heading as evidence: they speak for some landmarks, and rule out none."""

from collections.abc import Sequence

import numpy as np

from viewcone.shared.config import ContextConfig
from viewcone.shared.context.geodesy import angle_between
from viewcone.shared.context.place import USUAL_REACH_M, Place
from viewcone.shared.context.viewcone import sightlines
from viewcone.shared.photos.tags import USUAL_GPS_ERROR_M, Tags


def fits(places: Sequence[Place | None], tags: Tags, config: ContextConfig) -> np.ndarray:
    """(n,) from 0 to 1: how well each place suits the tags. All 0 where there is no position."""
    if tags.position is None or not any(places):
        return np.zeros(len(places))
    distances, bearings = sightlines(places, tags.position)
    reaches, uncertainties = np.array(
        [(place.reach_m, place.uncertainty_m) if place else (USUAL_REACH_M, 0) for place in places]
    ).T
    slack = np.hypot(uncertainties, max(tags.accuracy_m or 0, USUAL_GPS_ERROR_M))
    fit = 1 / (1 + (distances / (reaches / 2 + slack)) ** 3)
    if tags.heading is not None:
        # Close by, a few metres of error turn the bearing right round.
        spreads = np.hypot(config.half_angle, np.degrees(slack / np.maximum(distances, 1)))
        facing = np.exp(-((angle_between(bearings, tags.heading) / spreads) ** 2) / 2)
        fit *= config.facing_away + (1 - config.facing_away) * facing
    return np.where(np.isnan(distances), config.unplaced, fit)
