"""Which other photos of a pile one photo matches, by each kind of evidence."""

from dataclasses import dataclass

import numpy as np

from viewcone.shared.features.local import Features
from viewcone.shared.index.labels import Labels
from viewcone.shared.index.patches import patch_support
from viewcone.shared.index.search import search
from viewcone.shared.recognizer.gallery import Gallery

_NEAREST = 10  # by cosine
_FAINTEST_SUPPORT = 2.0


@dataclass(frozen=True)
class Affinities:
    """All are (n,). Evidence that was not looked for is 0."""

    photos: np.ndarray  # their numbers in the pile
    supports: np.ndarray  # of local features
    patches: np.ndarray  # of its nearest by cosine


def affinities_of(gallery: Gallery, photo: int, features: Features) -> Affinities:
    query, count = gallery.prepare(features), len(gallery.roster.photos)
    own = gallery.index_of(np.array([photo])).embedding(0)
    photos = np.arange(count)
    if count > gallery.config.retrieval.most_scanned:
        by_cosine = gallery.nearest(own.vector) if own.vector.size else photos[:0]
        photos = np.union1d(gallery.most_alike(query), by_cosine)
    index = gallery.index_of(photos)
    evidence = np.zeros((2, len(photos)), np.float32)
    for match in search(index, query, Labels(0 * photos, 1).changed(photos == photo)).matches:
        evidence[0, match.photo] = match.support if match.support > _FAINTEST_SUPPORT else 0
    if own.vector.size:
        cosines = np.where(photos == photo, 0, index.cosines(own.vector))
        for other in np.argsort(-cosines, kind="stable")[:_NEAREST].tolist():
            if cosines[other] > 0:
                patches = index.embedding(other).patches
                evidence[1, other] = patch_support(own.patches, patches, gallery.config.patches)
    found = evidence.any(axis=0)
    return Affinities(photos[found], *evidence[:, found])
