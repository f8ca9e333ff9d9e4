"""From a query to verified matches: score every reference photo, then verify the best."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from viewcone.shared.config import Config, SearchConfig
from viewcone.shared.features.turns import TURNS
from viewcone.shared.groups import ranks_within
from viewcone.shared.index.inverted_file import InvertedFile
from viewcone.shared.index.labels import Labels
from viewcone.shared.index.overlays import overlaid
from viewcone.shared.index.rows import QueryFeatures, Rows
from viewcone.shared.index.verification import Match, verify

_CHANCE_SUPPORT = 3.0
# Spread over several photos, so that a misfiled one cannot outvote a landmark's own.
_GEOMETRY_SHARES = (0.4, 0.3, 0.2, 0.1)
_ROUNDING = 1e-9


class Index:
    """The reference photos of a model, ready to be searched: all, or those listed in `among`."""

    def __init__(
        self, rows: Sequence[Rows], word_count: int, config: Config, among: np.ndarray | None = None
    ) -> None:
        self.rows, self.word_count, self.config = rows, word_count, config
        self._searched = np.arange(len(rows)) if among is None else among
        self._inverted_file = InvertedFile(
            [rows[photo] for photo in self._searched.tolist()], word_count, config.search
        )

    def scores(self, query: QueryFeatures, labels: Labels) -> np.ndarray:
        """(photos, 4) match kernel scores. They are sums over the query's features."""
        scores = np.zeros((len(self.rows), TURNS))
        scores[self._searched] = self._inverted_file.scores(query, labels.allowed[self._searched])
        return scores


@dataclass(frozen=True)
class SearchResult:
    """What a search found, and the labels to read it by."""

    scores: np.ndarray  # (photos, 4) match kernel scores, by turns
    matches: list[Match]  # best first
    labels: Labels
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
            verify(query, index.rows[photo], photo, int(turns[photo]), config.verification)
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
    return SearchResult(scores, matches, labels, int(by_turns.argmax()), overlay)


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
