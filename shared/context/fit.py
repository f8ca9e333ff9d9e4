"""Position and heading as evidence: they speak for some landmarks, and rule out none."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewcone.shared.config import ContextConfig
from viewcone.shared.context.geodesy import angle_between
from viewcone.shared.context.place import USUAL_REACH_M, Place
from viewcone.shared.context.viewcone import sightlines
from viewcone.shared.photos.tags import USUAL_GPS_ERROR_M, Tags


@dataclass(frozen=True)
class Fits:
    """How each of n places suits the tags. All are (n,), from 0 to 1, and NaN where not known."""

    nearness: np.ndarray  # low where the camera cannot have been near it
    facing: np.ndarray  # low where it cannot have pointed at it
    precision: np.ndarray  # low where the position is too rough to say that it was near

    def fit(self, config: ContextConfig) -> np.ndarray:
        """How much the tags speak for it."""
        facing = config.facing_away + (1 - config.facing_away) * self.facing
        return np.nan_to_num(
            self.nearness * self.precision * np.nan_to_num(facing, nan=config.no_heading)
        )


def fits_of(places: Sequence[Place | None], tags: Tags, config: ContextConfig) -> Fits:
    unknown = np.full(len(places), np.nan)
    if tags.position is None or not any(places):
        return Fits(unknown, unknown, unknown)
    distances, bearings = sightlines(places, tags.position)
    reaches, uncertainties = np.array(
        [(place.reach_m, place.uncertainty_m) if place else (USUAL_REACH_M, 0) for place in places]
    ).T
    slack = np.hypot(uncertainties, max(tags.accuracy_m or 0, USUAL_GPS_ERROR_M))
    facing = unknown
    if tags.heading is not None:
        # Close by, a few metres of error turn the bearing right round.
        spreads = np.hypot(config.half_angle, np.degrees(slack / np.maximum(distances, 1)))
        facing = np.exp(-((angle_between(bearings, tags.heading) / spreads) ** 2) / 2)
    precision = np.where(np.isnan(distances), np.nan, 1 / (1 + (slack / (2 * reaches)) ** 4))
    nearness = 1 / (1 + (distances / (reaches / 2 + slack)) ** 3)
    return Fits(nearness, facing, precision)
