"""Choosing a varied few among photos that are said to show one landmark, such as a wiki's."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from viewcone.shared.config import DEFAULT, DEFAULT_WEIGHTS, TrainingOptions
from viewcone.shared.features.extractors import global_extractor
from viewcone.shared.features.weights import fetch_weights
from viewcone.shared.hashes import photo_id
from viewcone.shared.labelling.links import Links, compare_in_memory, links_of
from viewcone.shared.photos.pixels import decode_grey
from viewcone.shared.photos.quality import looks_like_paper
from viewcone.shared.recognizer.training.workspace import Memory

PAPER, STRANGER = "it looks like a plan or a document", "it is unlike the other photos"
REPEAT = "other photos show the same view"
# Of the mean of a photo's best two cosines with those that surely show the landmark.
LEAST_RESEMBLANCE = 0.35
# Among many good matches of one landmark, even a clear one has poor odds of being the best.
_CLEAR_MATCH = np.log1p(2 * DEFAULT.regions.clear_support)


class Selector:
    def __init__(self, most: int) -> None:
        weights, tensors = fetch_weights(DEFAULT_WEIGHTS)
        self.most, self._options = most, TrainingOptions(deep=weights)
        self._network = global_extractor(tensors, weights.digest)

    def reasons(self, photos: Sequence[bytes], is_lead: Sequence[bool]) -> list[str | None]:
        """Why each is left out, or None. A lead is a photo that a person chose for the landmark."""
        ids = list(map(photo_id, photos))
        leads = {id_ for id_, lead in zip(ids, is_lead, strict=True) if lead}
        pictures = {
            id_: data
            for id_, data in sorted(zip(ids, photos, strict=True))
            if id_ in leads or not looks_like_paper(decode_grey(data, 160))
        }
        reasons: dict[str, str | None] = dict.fromkeys(ids, PAPER)
        if pictures:
            memory = Memory(pictures.__getitem__, lambda _: self._network)
            signals, vectors = compare_in_memory(list(pictures), self._options, memory)
            is_chosen = np.array([id_ in leads for id_ in pictures])
            belongs = belonging(list(map(links_of, signals)), vectors, is_chosen)
            kept = _varied(vectors, belongs, is_chosen, self.most)
            for at, id_ in enumerate(pictures):
                reasons[id_] = None if at in kept else REPEAT if belongs[at] else STRANGER
        return [reasons[id_] if ids.index(id_) == at else REPEAT for at, id_ in enumerate(ids)]


def belonging(links: Sequence[Links], vectors: np.ndarray, is_lead: np.ndarray) -> np.ndarray:
    """(photos,) whether each matches or resembles the main set of photos that match each other."""
    matches, cosines = np.zeros((len(links),) * 2, bool), vectors @ vectors.T
    for photo, own in enumerate(links):
        matches[photo, own.photos[(own.log_odds > 0) | (own.supports > _CLEAR_MATCH)]] = True
    places = connected_components(matches, directed=False)[1]
    # Where sets are equally large, the most typical photo breaks the tie.
    main = places[np.argmax(np.bincount(places)[places] + cosines.mean(axis=1))]
    is_sure = np.isin(places, [main, *places[is_lead]])
    resemblances = np.sort(cosines[:, is_sure], axis=1)[:, -2:].mean(axis=1)
    return is_sure | np.isin(places, places[resemblances >= LEAST_RESEMBLANCE])


def _varied(vectors: np.ndarray, belongs: np.ndarray, is_lead: np.ndarray, most: int) -> list[int]:
    """Each next photo is the one that adds most to how well all the views are represented."""
    cosines, kept = vectors @ vectors[belongs].T, list[int]()
    covered = np.zeros(cosines.shape[1])
    for _ in range(min(most, cosines.shape[1])):
        gains = np.maximum(cosines - covered, 0).sum(axis=1) + len(vectors) * is_lead
        gains[kept], gains[~belongs] = -1, -1
        kept.append(int(gains.argmax()))
        covered = np.maximum(covered, cosines[kept[-1]])
    return kept
