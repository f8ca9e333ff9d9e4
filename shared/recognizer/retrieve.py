"""Scoring reference photos against a view, by the match kernel and by the network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from viewcone.shared.features.embedding import Embedding
from viewcone.shared.groups import Lazy, ranks_within
from viewcone.shared.index.rows import QueryFeatures
from viewcone.shared.recognizer.current import REMOVED, CurrentLandmarks
from viewcone.shared.recognizer.describe import ViewFeatures
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.surroundings import neighbourhood


@dataclass(frozen=True)
class Retrieved:
    """A shortlist of photos. The arrays have a row for each."""

    query: QueryFeatures
    photos: np.ndarray
    classes: np.ndarray
    kernel: np.ndarray  # at the turn that fits best
    turns: np.ndarray
    cosines: np.ndarray | None
    shares: np.ndarray | None  # of each one's embedding in the mixture that is most like the view's
    upright: int  # the quarter turns that make the view lie as its best photos do

    def only(self, at: int) -> "Retrieved":
        rows: dict = {key: it[[at]] for key, it in vars(self).items() if isinstance(it, np.ndarray)}
        return replace(self, **rows)


def scopes_of(
    seen: ViewFeatures, gallery: Gallery, current: CurrentLandmarks, nearby: np.ndarray
) -> Sequence[np.ndarray]:
    """The photos to search, in turn. Each is worked out only when it is needed.

    In a large catalogue, the camera's neighbourhood and the network's nearest come before all.
    """
    every, embedding = current.searched, seen.embedding
    scopes: list[Callable[[], np.ndarray]] = []
    if len(every) > gallery.config.retrieval.most_scanned:
        if (around := neighbourhood(current, nearby)) is not None:
            scopes.append(lambda: around)
        if embedding:
            scopes.append(lambda: nearest_photos(embedding, gallery, every, nearby))
    scopes.append(lambda: every)
    return Lazy(len(scopes), lambda at: scopes[at]())


def nearest_photos(
    embedding: Embedding, gallery: Gallery, among: np.ndarray, nearby: np.ndarray
) -> np.ndarray:
    """The network's shortlist."""
    if len(among) > (most := gallery.config.retrieval.most_compared):
        bits = gallery.differing_signs(embedding.vector)[among]
        farthest = np.bincount(bits).cumsum().searchsorted(most)
        among = among[(bits <= farthest) | np.isin(among, nearby)]
    return _shortlists(among, gallery.cosines(embedding.vector, among), nearby, gallery)


def retrieve(
    seen: ViewFeatures,
    gallery: Gallery,
    current: CurrentLandmarks,
    among: np.ndarray,
    nearby: np.ndarray,
) -> Retrieved:
    """If `among` is very large, only a shortlist is scored. `nearby` photos get their own."""
    query, config = gallery.prepare(seen.features), gallery.config.retrieval
    if len(photos := among) > config.most_scanned:
        photos = _shortlists(among, gallery.votes(query, among), nearby, gallery)
        if seen.embedding:
            photos = np.union1d(photos, nearest_photos(seen.embedding, gallery, among, nearby))
    classes = current.classes_of(photos)
    photos, classes = photos[classes != REMOVED], classes[classes != REMOVED]
    scores = gallery.kernel(query, photos)
    cosines = gallery.cosines(seen.embedding.vector, photos) if seen.embedding else None
    shares = None if cosines is None else _shares(cosines, photos, gallery)
    by_turn = np.square(scores).sum(axis=0) * (config.upright_prior, 1, 1, 1)
    upright = -int(by_turn.argmax()) % len(by_turn)
    kernel, turns = scores.max(axis=1), scores.argmax(axis=1)
    return Retrieved(query, photos, classes, kernel, turns, cosines, shares, upright)


def leading(scores: np.ndarray, classes: np.ndarray, count: int, per_class: int) -> np.ndarray:
    """The indices of the best scores, in order, with only so many of any class."""
    order = np.argsort(-scores, kind="stable")
    return order[ranks_within(classes[order]) < per_class][:count]


def _shares(cosines: np.ndarray, photos: np.ndarray, gallery: Gallery) -> np.ndarray:
    """A ridge regression of the view on its nearest photos (Zhang, Yang and Feng, 2011).

    What all churches have in common is spread over them all, so only a true likeness stands out.
    """
    config, shares = gallery.config.retrieval, np.zeros(len(photos))
    nearest = np.argsort(-cosines, kind="stable")[: config.mixed]
    vectors = gallery.vectors(photos[nearest])
    gram = vectors @ vectors.T + config.ridge * np.eye(len(nearest))
    shares[nearest] = np.linalg.solve(gram, cosines[nearest])
    return shares


def _shortlists(
    photos: np.ndarray, scores: np.ndarray, nearby: np.ndarray, gallery: Gallery
) -> np.ndarray:
    near = np.isin(photos, nearby)
    return np.union1d(
        _shortlist(photos, scores, gallery), _shortlist(photos[near], scores[near], gallery)
    )


def _shortlist(photos: np.ndarray, scores: np.ndarray, gallery: Gallery) -> np.ndarray:
    """A few photos of many landmarks, and many of the first few landmarks."""
    count, config = gallery.config.retrieval.shortlist, gallery.config.candidates
    if (rest := len(scores) - count * config.per_landmark) > 0:  # which are not worth sorting
        some = scores >= np.partition(scores, rest)[rest]
        photos, scores = photos[some], scores[some]
    classes = gallery.numbering.learnt_classes_of(photos)
    wide = leading(scores, classes, count, config.per_landmark)
    leaders = np.isin(classes, classes[leading(scores, classes, config.leaders, 1)])
    deep = leading(scores[leaders], classes[leaders], count, config.verified)
    return np.concatenate([photos[wide], photos[leaders][deep]])
