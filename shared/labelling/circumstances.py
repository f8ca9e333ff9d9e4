"""What positions, headings and times say about which photos of a pile show one place."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree

from viewcone.shared.context.geodesy import destination
from viewcone.shared.context.place import USUAL_DISTANCE_M
from viewcone.shared.photos.tags import NO_TAGS, Tags

_EARTH_RADIUS_M = 6_371_000
_NEIGHBOURS = 4
_USUAL_PAUSE_S = 60  # between two photos of one visit


@dataclass(frozen=True)
class Circumstances:
    tags: Tags = NO_TAGS
    taken_at: datetime | None = None
    camera: str | None = None


def aims_of(photos: Sequence[Circumstances]) -> np.ndarray:
    """(photos, 3) metres from the Earth's centre to what each probably shows, or 0 if untagged."""
    aims = np.zeros((len(photos), 3))
    for at, tags in enumerate(each.tags for each in photos):
        if aim := tags.position:
            if tags.heading is not None:
                aim = destination(aim, tags.heading, USUAL_DISTANCE_M)
            north, east = np.radians(aim)
            aims[at] = np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)
    return aims * _EARTH_RADIUS_M


def nearest_pairs(aims: np.ndarray) -> np.ndarray:
    """(n, 2) each tagged photo with the few whose aims are nearest to its own."""
    tagged = np.flatnonzero(aims.any(axis=1))
    if len(tagged) < 2:
        return np.empty((0, 2), int)
    nearest = KDTree(aims[tagged]).query(aims[tagged], min(_NEIGHBOURS + 1, len(tagged)))[1]
    return np.column_stack([np.repeat(tagged, nearest.shape[1]), tagged[nearest.ravel()]])


def successive_pairs(photos: Sequence[Circumstances]) -> tuple[np.ndarray, np.ndarray]:
    """(n, 2) photos that one camera took in a row, and (n,) how soon, from 1 down to 0."""
    timed = sorted(
        (it.camera or "", it.taken_at, at) for at, it in enumerate(photos) if it.taken_at
    )
    rows = [
        (first, second, np.exp(-(later - earlier).total_seconds() / _USUAL_PAUSE_S))
        for (camera, earlier, first), (other, later, second) in pairwise(timed)
        if camera == other and earlier != later  # a scanner may give every photo one time
    ]
    table = np.array(rows).reshape(-1, 3)
    return table[:, :2].astype(int), table[:, 2]
