"""Position and heading as evidence: they speak for some landmarks and against others."""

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
    """How each of n places suits the tags. All are (n,), and NaN where that is not known."""

    nearness: np.ndarray  # from 0 to 1. It is not known from a position that is too rough
    facing: np.ndarray  # from 0 to 1: low where the camera cannot have pointed at it
    remoteness: np.ndarray  # 0 as far as a position may be wrong, and then the logarithm of more


def fits_of(places: Sequence[Place | None], tags: Tags, config: ContextConfig) -> Fits:
    unknown = np.full(len(places), np.nan)
    if tags.position is None or not any(places):
        return Fits(unknown, unknown, unknown)
    distances, bearings = sightlines(places, tags.position)
    reaches, uncertainties = np.array(
        [(place.reach_m, place.uncertainty_m) if place else (USUAL_REACH_M, 0) for place in places]
    ).T
    misses = unknown if tags.heading is None else angle_between(bearings, tags.heading)
    error_m = max(tags.accuracy_m or 0, USUAL_GPS_ERROR_M)
    return suited(distances, misses, reaches, uncertainties, error_m, config)


def suited(
    distances: np.ndarray,
    misses: np.ndarray,
    reaches: np.ndarray,
    uncertainties: np.ndarray,
    error_m: float,
    config: ContextConfig,
) -> Fits:
    """`misses` are the degrees between the heading and each place. A pack traces this formula."""
    slack = np.hypot(uncertainties, error_m)
    # Close by, a few metres of error turn the bearing right round.
    spreads = np.hypot(config.half_angle, np.degrees(slack / np.maximum(distances, 1)))
    facing = np.exp(-((misses / spreads) ** 2) / 2)
    roughness = slack / (2 * reaches)
    nearness = 1 / (1 + (distances / (reaches / 2 + slack)) ** 3) / (1 + roughness**4)
    remoteness = np.log(np.maximum(distances / (config.wrong_fix_m + reaches + slack), 1))
    return Fits(np.where(roughness <= 1, nearness, np.nan), facing, remoteness)
