"""A model's reference photos, ready to be searched."""

import numpy as np

from viewcone.shared.config import Config
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.features.local import Features
from viewcone.shared.groups import ranks_within
from viewcone.shared.index.kernel import probes_of, similarities, votes_of
from viewcone.shared.index.rows import QueryFeatures, prepare_query
from viewcone.shared.index.search import Index
from viewcone.shared.recognizer.parts import GalleryParts
from viewcone.shared.recognizer.roster import Roster


class Gallery:
    def __init__(self, parts: GalleryParts, roster: Roster, config: Config) -> None:
        self.roster, self.config, self.extractor = roster, config, local_extractor(config.features)
        self._vocabulary, self._segments = parts.vocabulary, parts.segments
        self._word_count = len(parts.vocabulary.words)

    def prepare(self, features: Features) -> QueryFeatures:
        return prepare_query(features, self._vocabulary, self.extractor, self.config.vocabulary)

    def index_of(self, photos: np.ndarray) -> Index:
        return Index(self._segments, self.roster.places(photos), self._word_count, self.config)

    def most_alike(self, query: QueryFeatures, among: np.ndarray | None = None) -> np.ndarray:
        """A shortlist of photos by the first stage, which reads only the segments that it needs."""
        config, starts = self.config.retrieval, self.roster.segments.tolist()
        query = query.only(slice(config.query_features))
        probes = probes_of(query, config.searched_words, self._word_count)
        similarity_at = similarities(config.farthest_bits, self.config.search.selectivity)
        needed = range(len(self._segments)) if among is None else {*self.roster.places(among)[:, 0]}
        hits = [
            self._segments[each].first_stage.hits(probes, similarity_at, starts[each])
            for each in sorted(needed)
        ]
        by_turns = votes_of(hits, len(query.words), starts[-1]).T
        return self._leading(np.maximum.reduce(list(by_turns)), among)

    def nearest(self, vector: np.ndarray) -> np.ndarray:
        """A shortlist of photos by their embeddings."""
        cosines = [segment.cosines(vector) for segment in self._segments]
        return self._leading(np.concatenate(cosines), None)

    def vectors(self) -> np.ndarray:
        """(photos, d) every photo's embedding."""
        width = max(segment.vectors.shape[1] for segment in self._segments)
        every = [np.resize(each.vectors, (len(each.photos), width)) for each in self._segments]
        return np.concatenate(every)[self.roster.addresses]

    def _leading(self, by_address: np.ndarray, among: np.ndarray | None) -> np.ndarray:
        """A few photos of many landmarks, and many of the first few landmarks."""
        config, roster = self.config.retrieval, self.roster
        scores = by_address[roster.addresses if among is None else roster.addresses[among]]
        best = _best(scores, config.considered)
        best = best if among is None else among[best]
        albums = roster.albums_of(best)
        ranks = ranks_within(albums)
        chosen = [best[ranks < config.photos_per_landmark][: config.photos]]
        for album in albums[ranks == 0][: config.leaders]:
            own = roster.photos_in([album])
            chosen.append(own[_best(by_address[roster.addresses[own]], config.photos_per_leader)])
        return np.unique(np.concatenate(chosen))


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    """Indices of the highest, in order."""
    some = np.sort(np.argpartition(-scores, min(count, len(scores)) - 1)[:count])
    return some[np.argsort(-scores[some], kind="stable")]
