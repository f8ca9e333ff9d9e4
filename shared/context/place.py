"""Where a landmark stands, inferred from where its photos were taken and which way they looked.

Points on the ground are complex numbers here, north + i·east in metres from the photos' middle,
so that a point's angle is its compass bearing.
"""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from viewcone.shared.context.geodesy import (
    Position,
    destination,
    distances_and_bearings,
    median_position,
)
from viewcone.shared.photos.tags import USUAL_GPS_ERROR_M, Latitude, Longitude, Tags

USUAL_REACH_M = 200.0  # Chen et al. 2014, section IV
_FARTHEST_VIEW_M = 20_000.0
_LEAST_UNCERTAINTY_M = 10.0  # a landmark is not a point
_USUAL_EXTENT_M = 35.0  # from the point on a list to the part that is photographed
USUAL_DISTANCE_M = 45.0  # from camera to landmark: log-normal, with this median
_DISTANCE_LOG_SPREAD = 0.9
_HEADING_ERROR = np.radians(20)
_WILD_HEADING_SHARE = 0.25
_STUCK_AFTER = 5  # different positions that share one heading
_INDEPENDENT_HEADINGS = 12  # errors repeat within a walk, so more photos add no certainty
_MOST_VIEWS = 128

# Trial positions: rings of growing radius around the photos.
_RADII_M = np.geomspace(3, 5000, 40)
_GRID = np.outer(_RADII_M, np.exp(2j * np.pi * np.arange(48) / 48)).ravel().astype(np.complex64)


class Place(BaseModel):
    """A landmark's position, how far off that may be, and from how far it gets photographed."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    latitude: Latitude
    longitude: Longitude
    uncertainty_m: float = Field(default=_LEAST_UNCERTAINTY_M, ge=0)
    reach_m: float = Field(default=USUAL_REACH_M, gt=0)

    @property
    def position(self) -> Position:
        return self.latitude, self.longitude


def estimate_place(tags: Sequence[Tags], given: Position | None = None) -> Place | None:
    """Place a landmark from its photos' tags, in any order. A `given` position wins."""
    views = _views(tags)
    located = _locate(views) if given is None else (given, _LEAST_UNCERTAINTY_M)
    if located is None:
        return None
    position, uncertainty_m = located
    return Place(
        latitude=position[0],
        longitude=position[1],
        uncertainty_m=uncertainty_m,
        reach_m=_reach(position, views[:, :2]),
    )


def place_densities(tags: Sequence[Tags], places: Sequence[Place]) -> np.ndarray:
    """(places,) per square metre: how likely it is that what the photos show stands at each."""
    if not (posterior := _posterior(_views(tags))):
        return np.zeros(len(places))
    middle, belief = posterior
    distances, bearings = distances_and_bearings(middle, [place.position for place in places])
    misses = np.abs(_GRID[:, None] - distances * np.exp(1j * np.radians(bearings)))
    spreads = np.hypot([place.uncertainty_m for place in places], _USUAL_EXTENT_M)
    return belief @ np.exp(-((misses / spreads) ** 2) / 2) / (2 * np.pi * spreads**2)


def _views(tags: Sequence[Tags]) -> np.ndarray:
    """(n, 4) sorted rows of latitude, longitude, GPS error and heading; NaN where unknown."""
    rows = [(*tag.position, tag.accuracy_m, tag.heading) for tag in tags if tag.position]
    views = np.array(rows, dtype=float).reshape(-1, 4)
    views = views[np.lexsort(views.T[::-1])]
    views[_is_stuck(views), 3] = np.nan
    return views


def _is_stuck(views: np.ndarray) -> np.ndarray:
    """Headings that recur in many places: a live compass never does that."""
    # Turning a stuck magnetic heading to true north makes it vary in the last digits.
    readings = views[:, 3].round(1)
    spots = np.column_stack([views[:, :2].round(4), readings])  # about 10 m apart
    distinct = np.unique(spots[~np.isnan(readings)], axis=0)
    headings, counts = np.unique(distinct[:, 2], return_counts=True)
    # Whole-degree headings also recur by chance, but only in a small share of the photos.
    return np.isin(readings, headings[counts >= max(_STUCK_AFTER, len(distinct) / 10)])


def _locate(views: np.ndarray) -> tuple[Position, float] | None:
    """The posterior mean of the landmark's position, and the radius that holds two thirds."""
    if not (posterior := _posterior(views)):
        return None
    middle, belief = posterior
    mean = complex(belief @ _GRID)
    misses = np.abs(_GRID - mean)
    radius_m = float(np.quantile(misses, 2 / 3, weights=belief, method="inverted_cdf"))
    position = destination(middle, float(np.angle(mean, deg=True)), abs(mean))
    return position, max(radius_m, _LEAST_UNCERTAINTY_M)


def _posterior(views: np.ndarray) -> tuple[Position, np.ndarray] | None:
    """The middle of the grid, and `_belief`."""
    if not len(views):
        return None
    middle = median_position(views[:, :2])
    distances, bearings = distances_and_bearings(middle, views[:, :2])
    if np.median(distances) > _FARTHEST_VIEW_M:
        return None  # the tags contradict each other, and a wrong place is worse than none
    kept = np.flatnonzero(~_is_stray(distances))
    kept = kept[:: -(-len(kept) // _MOST_VIEWS)]
    cameras = (distances * np.exp(1j * np.radians(bearings)))[kept].astype(np.complex64)
    return middle, _belief(cameras, *views[kept, 2:].T.astype(np.float32))


def _belief(cameras: np.ndarray, accuracies_m: np.ndarray, headings: np.ndarray) -> np.ndarray:
    """The probability that the landmark stands at each point of the grid."""
    sightlines = _GRID[:, None] - cameras
    ranges = np.maximum(np.abs(sightlines), 1)
    oddness = np.log(ranges / USUAL_DISTANCE_M) / _DISTANCE_LOG_SPREAD
    log_belief = (-(oddness**2) / 2 - 2 * np.log(ranges)).mean(axis=1)
    log_belief += 2 * np.log(np.abs(_GRID))  # each point stands for its cell's area

    aimed = ~np.isnan(headings)
    gps_errors = np.fmax(accuracies_m[aimed], USUAL_GPS_ERROR_M)
    spreads = np.minimum(np.hypot(gps_errors / ranges[:, aimed], float(_HEADING_ERROR)), 2)
    misses = np.angle(sightlines[:, aimed] * np.exp(-1j * np.radians(headings[aimed])))
    tame = np.exp(-((misses / spreads) ** 2) / 2) / (spreads * (2 * np.pi) ** 0.5)
    likelihoods = (1 - _WILD_HEADING_SHARE) * tame + _WILD_HEADING_SHARE / (2 * np.pi)
    log_belief += np.log(likelihoods).sum(axis=1) / max(1, aimed.sum() / _INDEPENDENT_HEADINGS)

    belief = np.exp(log_belief - log_belief.max())
    return belief / belief.sum()


def _is_stray(distances: np.ndarray) -> np.ndarray:
    return distances > max(500, 5 * float(np.median(distances)))


def _reach(position: Position, cameras: np.ndarray) -> float:
    distances, _ = distances_and_bearings(position, cameras)
    distances = distances[distances <= _FARTHEST_VIEW_M]
    if not len(distances):
        return USUAL_REACH_M
    # One far photo may be a bad fix; where a tenth are far, the landmark is seen from afar.
    far = np.quantile(distances, 0.9, method="lower")
    return max(USUAL_REACH_M, 1.5 * float(max(far, distances[~_is_stray(distances)].max())))
