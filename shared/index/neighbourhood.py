"""Searching only what a photo's position and heading leave plausible."""

from typing import NamedTuple

import numpy as np

from viewcone.shared.index.labels import Labels
from viewcone.shared.index.rows import QueryFeatures
from viewcone.shared.index.search import Index, SearchResult, search


class Neighbourhood(NamedTuple):
    """Two (classes,) masks."""

    plausible: np.ndarray  # what the tags do not speak against: also negatives, and the unplaced
    nearby: np.ndarray  # of those, what is known to stand near the camera


def search_nearby_first(
    index: Index, query: QueryFeatures, labels: Labels, around: Neighbourhood
) -> SearchResult:
    """The rest is searched too, unless a nearby class leads beyond doubt."""
    count, config = len(labels.of_photo), index.config.search
    photos = np.flatnonzero(labels.allowed & around.plausible[labels.of_photo])
    is_quicker = len(photos) + config.neighbourhood_extras <= config.neighbourhood_share * count
    if around.nearby.any() and is_quicker:
        extras = np.linspace(0, count - 1, config.neighbourhood_extras, dtype=int)
        some = Index(index.rows, index.word_count, index.config, np.union1d(photos, extras))
        found = search(some, query, labels, around.plausible)
        geometry = found.geometry()
        if geometry.max() > config.neighbourhood_geometry and around.nearby[geometry.argmax()]:
            return found
    return search(index, query, labels, around.plausible)
