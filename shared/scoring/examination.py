"""A query's whole search: its neighbourhood first, and a second opinion on a lone witness."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from viewcone.shared.index.labels import Labels
from viewcone.shared.index.rows import QueryFeatures, rows_as_query
from viewcone.shared.index.search import CLEAR_GEOMETRY, Index, SearchResult, crowd, search
from viewcone.shared.index.verification import Match
from viewcone.shared.scoring.calibration import Calibration

# A neighbourhood is searched apart only where that is quicker than searching everything.
_NEIGHBOURHOOD_SHARE = 1 / 12
# Photos from all over the catalogue join it, so that a watermark still gives itself away.
_BYSTANDERS = 48
_CERTAIN = 2 * CLEAR_GEOMETRY

_WITNESS_SUPPORT = 5.0
_WORTH_ASKING = 3.0  # support: less is chance
_LEAST_PEERS = 2
_OUTVOTED = 3.0
_MOST_OPINIONS = 2
_REGION_MARGIN = 1 / 10  # of the reference's longest side


class Hint(NamedTuple):
    """What context says, as two (classes,) masks."""

    expected: np.ndarray  # what it does not speak against, such as a landmark with no place
    nearby: np.ndarray  # of those, what is known to stand near the camera


def examine(
    references: Index, query: QueryFeatures, labels: Labels, hint: Hint, calibration: Calibration
) -> SearchResult:
    found = _found_nearby(references, query, labels, hint, float(calibration.clear()))
    found = found or search(references, query, labels, hint.expected)
    clear = float(calibration.clear(crowd(found.geometry())))
    for _ in range(_MOST_OPINIONS):
        corrected = _corrected(references, found, clear)
        if corrected is None:
            break
        found = replace(found, labels=corrected)
    return found


def _found_nearby(
    references: Index, query: QueryFeatures, labels: Labels, hint: Hint, clear: float
) -> SearchResult | None:
    """Only what context speaks against is left out: never negatives, or what has no place."""
    count, (expected, nearby) = len(labels.of_photo), hint
    photos = np.flatnonzero(labels.allowed & expected[labels.of_photo])
    if not nearby.any() or len(photos) > _NEIGHBOURHOOD_SHARE * count - _BYSTANDERS:
        return None
    among = np.union1d(photos, np.linspace(0, count - 1, _BYSTANDERS, dtype=int))
    some = Index(references.rows, references.word_count, among)
    found = search(some, query, labels, expected)
    geometry = found.geometry()
    return found if geometry.max() > max(_CERTAIN, clear) and nearby[geometry.argmax()] else None


def _corrected(references: Index, found: SearchResult, clear: float) -> Labels | None:
    """Other labels, if the leading class rests on one photo and that photo is misfiled.

    It is where the part that the query matched clearly shows another class, and hardly its own.
    """
    labels, leader = found.labels, int(found.geometry().argmax())
    witnesses = found.matches_of(leader)
    if not witnesses or labels.photo_counts()[leader] <= _LEAST_PEERS:
        return None
    if len(witnesses) > 1 and witnesses[1].support >= _WITNESS_SUPPORT:
        return None
    witness = witnesses[0]
    if witness.support < _WORTH_ASKING:
        return None
    region = _matched_region(references, witness)
    geometry = search(references, region, labels.changed(witness.photo)).geometry()
    if geometry.max() < max(clear, _OUTVOTED * geometry[leader]):
        return None
    return labels.changed(witness.photo, int(geometry.argmax()))


def _matched_region(references: Index, match: Match) -> QueryFeatures:
    whole = rows_as_query(references.rows[match.photo])
    margin = _REGION_MARGIN * whole.frame.max()
    low, high = match.reference_points.min(axis=0), match.reference_points.max(axis=0)
    points = whole.keypoints[:, :2]
    return whole.only(((points >= low - margin) & (points <= high + margin)).all(axis=1))
