"""A reference photo put to its own catalogue twice: as a known photo, and as a stranger."""

from dataclasses import dataclass, replace

import numpy as np

from viewcone.shared.index.labels import Labels
from viewcone.shared.index.rows import QueryFeatures, rows_as_query
from viewcone.shared.index.search import CLEAR_GEOMETRY, Index, SearchResult, crowd, search
from viewcone.shared.index.similarity import similarity

# Sharing this much of its features, a photo is a copy or the next of a burst.
_DUPLICATE_SHARE = 0.25
_SUSPECT_SUPPORT = 2.5
_MOST_ACQUITTED = 6
# A suspect that matches both the probe and others of its landmark need not match them clearly.
_CORROBORATION = CLEAR_GEOMETRY / 4


# An outcome's columns: the best geometry and similarity, 1 if that was right, and the crowd.
GEOMETRY, LIKENESS, RIGHT, CROWD = range(4)


@dataclass(frozen=True)
class Probe:
    """Two outcomes. One that was not tried is empty."""

    as_known: np.ndarray  # (4,) or (0,)
    as_stranger: np.ndarray  # (4,) or (0,)


def probe(
    index: Index, labels: Labels, embeddings: np.ndarray, photo: int, query: QueryFeatures
) -> Probe:
    """`embeddings` is (photos, d), where d is 0 for a model that has none."""
    own = labels.of_photo[photo]

    def outcome(found: SearchResult) -> np.ndarray:
        geometry = found.geometry()[: labels.landmarks]
        alike = similarity(embeddings[photo], embeddings, found.labels)[: labels.landmarks]
        is_right = geometry.max() and geometry.argmax() == own
        return np.array([geometry.max(), alike.max(), is_right, crowd(geometry)])

    as_known = as_stranger = np.empty(0)
    if own != labels.landmarks:
        found = _without_duplicates(search(index, query, labels.changed(photo)), query)
        if found.labels.photo_counts()[own]:
            as_known = outcome(found)
    others = labels.changed(labels.of_photo == own)
    if others.photo_counts()[: labels.landmarks].any():
        found = search(index, query, others)
        as_stranger = outcome(_without_misfiled(index, found, labels, photo))
    return Probe(as_known, as_stranger)


def _without_duplicates(found: SearchResult, query: QueryFeatures) -> SearchResult:
    most = _DUPLICATE_SHARE * len(query.keypoints)
    duplicates = [match.photo for match in found.matches if len(match.weights) > most]
    return replace(found, labels=found.labels.changed(duplicates))


def _without_misfiled(
    index: Index, found: SearchResult, labels: Labels, tried: int
) -> SearchResult:
    """Ignore photos that are filed in the wrong place: matching them is no matter of chance."""
    if labels.of_photo[tried] == labels.landmarks:
        return found
    misfiled: list[int] = []
    # A large landmark may have dozens of strays, so only sound photos count towards the limit.
    for examined, match in enumerate(found.matches):
        if match.support < _SUSPECT_SUPPORT or examined - len(misfiled) >= _MOST_ACQUITTED:
            break
        if _is_misfiled(index, labels, match.photo, tried):
            misfiled.append(match.photo)
    return replace(found, labels=found.labels.changed(misfiled))


def _is_misfiled(index: Index, labels: Labels, photo: int, tried: int) -> bool:
    others, filed, left_out = labels.changed(photo), labels.of_photo[photo], labels.of_photo[tried]
    found = search(index, rows_as_query(index.rows[photo]), others)
    witnesses = replace(found, labels=others.changed(tried)).geometry()
    if witnesses.argmax() == left_out and witnesses[left_out] >= _CORROBORATION:
        return True
    peers = found.geometry()
    shown = peers.argmax()
    # A landmark's only photo is bound to match some other landmark best.
    is_outvoted = shown != filed and others.photo_counts()[filed] > 0
    return bool(peers[shown] >= CLEAR_GEOMETRY and (shown == left_out or is_outvoted))
