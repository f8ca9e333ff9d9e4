"""Which other photos of a pile one photo matches, by each kind of evidence."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from viewcone.shared.features.local import Features
from viewcone.shared.index.patches import verify_patches
from viewcone.shared.recognizer.cross_matching import cross_match
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.gallery import Gallery

_NEAREST = 10  # by cosine
_FAINTEST_SUPPORT = 2.0


@dataclass(frozen=True)
class Affinities:
    """All are (n,). Evidence that was not looked for is 0."""

    photos: np.ndarray  # their numbers in the pile
    supports: np.ndarray  # of local features
    patches: np.ndarray  # of its nearest by cosine


def affinities_of(
    gallery: Gallery, current: CurrentLandmarks, photo: int, features: Features
) -> Affinities:
    seen, found, matches, things = cross_match(photo, features, gallery, current)
    evidence: dict[int, list[float]] = defaultdict(lambda: [0, 0])
    for match in matches:
        if match.support > _FAINTEST_SUPPORT:
            evidence[match.photo][0] = match.support
    if seen.embedding and found.cosines is not None:
        nearest = np.argsort(-found.cosines, kind="stable")[:_NEAREST]
        alike = {*found.photos[nearest[found.cosines[nearest] > 0]].tolist()}
        for other in alike - {match.photo for match in things}:
            grids = seen.embedding.patches, gallery.embedding(other).patches
            evidence[other][1] = verify_patches(*grids, other, gallery.config.patches).match.support
    photos = sorted(evidence)
    supports, patches = np.array([evidence[it] for it in photos], np.float32).reshape(-1, 2).T
    return Affinities(np.array(photos, int), supports, patches)
