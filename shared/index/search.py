"""From a query to verified matches: score every reference photo, then verify the best."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewcone.shared.features.turns import TURNS
from viewcone.shared.groups import ranks_within
from viewcone.shared.index.inverted_file import InvertedFile
from viewcone.shared.index.labels import Labels
from viewcone.shared.index.overlays import overlaid
from viewcone.shared.index.rows import QueryFeatures, Rows
from viewcone.shared.index.verification import Match, verify

# A geometry score that chance does not reach among real buildings, such as four supports of 6.
CLEAR_GEOMETRY = 0.8

_SHORTLIST = 32
# A landmark with hundreds of photos must not crowd out its rivals.
_RIVALS = 6
_PHOTOS_PER_RIVAL = 2
_CHANCE_SUPPORT = 3.0
# Spread over several photos, so that a misfiled one cannot outvote a landmark's own.
_GEOMETRY_SHARES = (0.4, 0.3, 0.2, 0.1)
_KERNEL_SHARES = (1.0, 1.0, 1.0)
_CROWD = 4  # a photo may well show three landmarks
_MOST_OVERLAYS = 3
_ROUNDING = 1e-9
_TURN_PRIOR = (1.25, 1.0, 1.0, 1.0)  # where nothing matches, a photo is most likely upright


class Index:
    """The reference photos of a model, ready to be searched: all, or those listed in `among`."""

    def __init__(
        self, rows: Sequence[Rows], word_count: int, among: np.ndarray | None = None
    ) -> None:
        self.rows = rows
        self.word_count = word_count
        self._searched = np.arange(len(rows)) if among is None else among
        self._inverted_file = InvertedFile(
            [rows[photo] for photo in self._searched.tolist()], word_count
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

    @property
    def turns(self) -> int:
        """The anticlockwise quarter turns by which the query lies off the photos most like it."""
        return int((np.square(self.scores).sum(axis=0) * _TURN_PRIOR).argmax())

    def matches_of(self, label: int) -> list[Match]:
        return [match for match in self.matches if self.labels.of_photo[match.photo] == label]

    def geometry(self) -> np.ndarray:
        """(classes,) ½ ln(1 + (support / 3)²) of each class's four best photos, pooled."""
        photos = np.array([match.photo for match in self.matches], int)
        supports = np.array([match.support for match in self.matches])
        strengths = np.log1p((supports / _CHANCE_SUPPORT) ** 2) / 2
        # A landmark with one photo cannot have four witnesses, but one is still less sure.
        filled = np.sqrt(self.labels.shares_filled(_GEOMETRY_SHARES))
        return self.labels.pooled(photos, strengths, _GEOMETRY_SHARES) / filled

    def kernel(self) -> np.ndarray:
        """(classes,) the match kernel scores of each class's three best photos, summed."""
        best = self.scores.max(axis=1)
        photos = np.flatnonzero(best)
        return self.labels.pooled(photos, best[photos], _KERNEL_SHARES)


def crowd(geometry: np.ndarray) -> float:
    """The fourth best of (classes,) geometry scores: how well this query matches by chance."""
    return float(np.sort(geometry)[-_CROWD]) if len(geometry) >= _CROWD else 0.0


def search(
    references: Index, query: QueryFeatures, labels: Labels, favoured: np.ndarray | None = None
) -> SearchResult:
    """The best photos of the classes in the (classes,) mask `favoured` are verified in any case."""
    scores = references.scores(query, labels)
    for rounds_left in range(_MOST_OVERLAYS, -1, -1):
        matches = [
            verify(query, references.rows[photo], int(photo), int(scores[photo].argmax()))
            for photo in _shortlist(scores.max(axis=1), labels, favoured)
        ]
        if not rounds_left or not (marked := overlaid(query, matches, labels)).any():
            break
        # Taking back a few features' votes is quicker than counting the others' again.
        scores -= references.scores(query.only(marked), labels)
        scores[scores < _ROUNDING] = 0
        query = query.only(~marked)
    matches = sorted((each for each in matches if each.support), key=lambda each: -each.support)
    return SearchResult(scores, matches, labels)


def _shortlist(scores: np.ndarray, labels: Labels, favoured: np.ndarray | None) -> np.ndarray:
    ranked = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
    classes = labels.of_photo[ranked]
    ranks = ranks_within(classes)
    leading = classes[ranks == 0]
    rivals = leading[:_RIVALS]
    if favoured is not None:
        rivals = np.append(rivals, leading[favoured[leading]][:_RIVALS])
    chosen = np.isin(classes, rivals) & (ranks < _PHOTOS_PER_RIVAL)
    chosen[:_SHORTLIST] = True
    return ranked[chosen]
