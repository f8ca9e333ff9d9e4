"""From a query to verified matches: score the photos at hand, then verify the best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from viewcone.shared.config import Config, SearchConfig
from viewcone.shared.features.embedding import Embedding
from viewcone.shared.groups import ranks_within
from viewcone.shared.index.kernel import FULL_WEIGHT, Hits, probes_of, scan, similarities, votes_of
from viewcone.shared.index.labels import Labels
from viewcone.shared.index.overlays import overlaid
from viewcone.shared.index.rows import QueryFeatures, Rows
from viewcone.shared.index.segment import Segment
from viewcone.shared.index.verification import Match, verify

_CHANCE_SUPPORT = 3.0
# Spread over several photos, so that a misfiled one cannot outvote a landmark's own.
_GEOMETRY_SHARES = (0.4, 0.3, 0.2, 0.1)
_ROUNDING = 1e-9


class Index:
    """Some reference photos, ready to be searched where they lie. It copies nothing of them."""

    def __init__(
        self, segments: Sequence[Segment], places: np.ndarray, word_count: int, config: Config
    ) -> None:
        """`places` is (photos, 2): each one's segment, and its slot there."""
        self.word_count, self.config = word_count, config
        self._segments, self._places = segments, places

    def rows(self, photo: int) -> Rows:
        segment, slot = self._places[photo].tolist()
        return self._segments[segment].rows(slot)

    def embedding(self, photo: int) -> Embedding:
        segment, slot = self._places[photo].tolist()
        return self._segments[segment].embedding(slot)

    def cosines(self, vector: np.ndarray) -> np.ndarray:
        cosines = np.zeros(len(self._places), np.float32)
        for segment, photos, slots in self._by_segment(np.arange(len(cosines))):
            if segment.vectors.size:
                cosines[photos] = segment.vectors[slots] @ vector
        return cosines

    def scores(self, query: QueryFeatures, labels: Labels) -> np.ndarray:
        """(photos, 4) match kernel scores. They are sums over the query's features."""
        config, count, hits = self.config.search, len(query.words), []
        probes = probes_of(query, config.searched_words, self.word_count)
        similarity_at = similarities(config.farthest_bits, config.selectivity)
        masses = np.zeros(len(self._places))
        for segment, photos, slots in self._by_segment(np.flatnonzero(labels.allowed)):
            spans, masses[photos] = segment.starts[slots[:, None] + (0, 1)], segment.masses[slots]
            columns = segment.words, segment.turns, segment.signatures, segment.weights
            hits.append(Hits(*scan(probes, count, similarity_at, photos, spans, *columns)))
        norms = FULL_WEIGHT * np.sqrt(np.maximum(masses, config.least_features))
        return votes_of(hits, count, len(masses)) / norms[:, None]

    def _by_segment(self, photos: np.ndarray) -> Iterator[tuple[Segment, np.ndarray, np.ndarray]]:
        segments = self._places[photos, 0]
        for number in np.unique(segments).tolist():
            own = photos[segments == number]
            yield self._segments[number], own, self._places[own, 1]


@dataclass(frozen=True)
class SearchResult:
    """What a search found, and the labels to read it by."""

    scores: np.ndarray  # (photos, 4) match kernel scores, by turns
    matches: list[Match]  # best first
    labels: Labels
    query: QueryFeatures  # without the features on a watermark
    turns: int = 0  # anticlockwise quarter turns by which the query lies off its best matches
    # (n, 2) points of the query that lie on a watermark or a stamp.
    overlay: np.ndarray = field(default_factory=lambda: np.empty((0, 2)))

    def matches_of(self, label: int) -> list[Match]:
        return [match for match in self.matches if self.labels.of_photo[match.photo] == label]

    def supports(self, count: int) -> np.ndarray:
        """(classes, count) of each class's best photos."""
        photos = np.array([match.photo for match in self.matches], int)
        return self.labels.best(photos, np.array([match.support for match in self.matches]), count)

    def geometry(self) -> np.ndarray:
        """(classes,) ½ ln(1 + (support / 3)²) of each class's four best photos, pooled."""
        # A landmark with one photo cannot be matched four times, but once is still less sure.
        filled = np.cumsum([0, *_GEOMETRY_SHARES])[self.labels.photo_counts().clip(1, 4)]
        return self._strengths().sum(axis=1) / np.sqrt(filled)

    def corroboration(self) -> np.ndarray:
        """(classes,) the same without the best photo, which may be misfiled."""
        return self._strengths()[:, 1:].sum(axis=1)

    def _strengths(self) -> np.ndarray:
        supports = self.supports(len(_GEOMETRY_SHARES))
        return np.log1p((supports / _CHANCE_SUPPORT) ** 2) / 2 * _GEOMETRY_SHARES

    def kernel(self) -> np.ndarray:
        """(classes,) the match kernel score of each class's best photo."""
        best = self.scores.max(axis=1)
        return self.labels.best(photos := np.flatnonzero(best), best[photos], 1)[:, 0]


def search(
    index: Index, query: QueryFeatures, labels: Labels, favoured: np.ndarray | None = None
) -> SearchResult:
    """The best photos of the classes in the (classes,) mask `favoured` are verified in any case."""
    scores, config = index.scores(query, labels), index.config
    overlay = np.empty((0, 2))
    for rounds_left in range(config.overlays.rounds, -1, -1):
        turns = scores.argmax(axis=1)
        matches = [
            verify(query, index.rows(photo), photo, int(turns[photo]), config.verification)
            for photo in _shortlist(scores.max(axis=1), labels, favoured, config.search).tolist()
        ]
        if (
            not rounds_left
            or not (marked := overlaid(query, matches, index.rows, labels, config.overlays)).any()
        ):
            break
        # Taking back a few features' votes is quicker than counting the others' again.
        scores -= index.scores(query.only(marked), labels)
        scores[scores < _ROUNDING] = 0
        query, overlay = query.only(~marked), np.vstack([overlay, query.keypoints[marked, :2]])
    matches = sorted((each for each in matches if each.support), key=lambda each: -each.support)
    by_turns = np.square(scores).sum(axis=0) * (config.search.upright_prior, 1, 1, 1)
    return SearchResult(scores, matches, labels, query, int(by_turns.argmax()), overlay)


def _shortlist(
    scores: np.ndarray, labels: Labels, favoured: np.ndarray | None, config: SearchConfig
) -> np.ndarray:
    ranked = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
    classes = labels.of_photo[ranked]
    ranks = ranks_within(classes)
    leading = classes[ranks == 0]
    rivals = leading[: config.rivals]
    if favoured is not None:
        rivals = np.append(rivals, leading[favoured[leading]][: config.rivals])
    chosen = np.isin(classes, rivals) & (ranks < config.photos_per_rival)
    chosen[: config.shortlist] = True
    return ranked[chosen]
