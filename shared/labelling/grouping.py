"""Groups of photos that show one place: agglomerative clustering on the graph of their matches.

One photo of two buildings links them, so links alone would chain a whole street together. Two
groups join only if their links are many for their size, the more so the less alike they look.
"""

import heapq
from collections.abc import Mapping

import numpy as np

from viewcone.shared.labelling.affinity import Affinities
from viewcone.shared.labelling.whitening import whitened

# Each kind of evidence counts from the first figure, and as one link at the second.
_SUPPORT, _PATCHES = (4, 10), (7, 14)
_FAINTEST_LINK, _STRONGEST_LINK = 0.07, 3  # the first is for any of a photo's nearest by cosine
# Where buildings share their windows, chance reaches a share of a photo's best support.
_CHANCE_SHARE, _MOST_CHANCE = 0.1, 40
_CLEAR_SUPPORT, _CLEAR_SHARE = 20, 1 / 3  # the share is of a photo's best support
# Two groups need fewer links above this similarity, by a factor of e for each step. Without
# learned features, the density of their links stands in for it.
_NEUTRAL_SIMILARITY, _COSINE_STEP, _DENSITY_STEP = 0.5, 0.18, 0.25
_LEAST_SCORE = 0.8
# Look-alikes are near each other, but their own photos are much nearer. Beyond this ratio of the
# two distances, a score falls by this power of it, which shrinks as the groups grow.
_FREE_RATIO, _RATIO_POWER, _LEAST_DISTANCE = 2.1, 8, 0.02


def group_photos(affinities: Mapping[int, Affinities], vectors: np.ndarray) -> list[list[int]]:
    """The largest first. `vectors` is (photos, d), and d is 0 without learned features.

    The clearest matches of local features come first, and the network cannot undo them.
    """
    clearest = {photo: _clearest(each) for photo, each in affinities.items()}
    rough = _Clustering(clearest, vectors[:, :0], []).finished()
    if vectors.size and rough:
        vectors = whitened(vectors, rough, _matched(affinities))
    return _Clustering(affinities, vectors, rough).finished()


class _Clustering:
    """A group goes by the number of one of its photos."""

    def __init__(
        self, affinities: Mapping[int, Affinities], vectors: np.ndarray, start: list[list[int]]
    ) -> None:
        self._links, self._members = _links(affinities), {photo: [photo] for photo in affinities}
        # Each group's totals: photos, their vectors, links, and log distances from their nearest.
        self._sizes, self._sums = np.ones(len(vectors)), vectors.astype(float)
        self._volumes, self._spacings = np.zeros((2, len(vectors)))
        for photo, found in affinities.items():
            self._volumes[photo] = sum(self._links[photo].values())
            cosines = vectors[found.photos] @ vectors[photo]
            self._spacings[photo] = _log_distance(cosines.max(initial=0))
        for first, *others in start:
            for other in others:
                self._join(first, other)

    def finished(self) -> list[list[int]]:
        heap = sorted(map(self._best_partner, self._members))
        while heap and -heap[0][0] >= _LEAST_SCORE:
            _, group, other = entry = heapq.heappop(heap)
            if group not in self._members:
                continue
            if self._best_partner(group) == entry:
                self._join(group, other)
            heapq.heappush(heap, self._best_partner(group))
        return sorted(map(sorted, self._members.values()), key=lambda it: (-len(it), it))

    def _best_partner(self, group: int) -> tuple[float, int, int]:
        """As an entry of the heap."""
        if not (others := list(self._links[group])):
            return 0, group, group
        between = np.array([*self._links[group].values()])
        scores = between / np.sqrt(np.minimum(self._volumes[group], self._volumes[others]) + 1)
        if self._sums.size:
            scores *= np.exp(self._by_embeddings(group, others))
        else:
            densities = between / (self._sizes[others] * self._sizes[group] * _STRONGEST_LINK)
            scores *= np.exp((np.sqrt(densities) - _NEUTRAL_SIMILARITY) / _DENSITY_STEP)
        return -float(scores.max()), group, others[scores.argmax()]

    def _by_embeddings(self, group: int, others: list[int]) -> np.ndarray:
        """(others,) the logarithm of a factor on each pair's score."""
        sizes, sums = self._sizes[[group, *others]], self._sums[[group, *others]]
        products, lengths = sums[1:] @ sums[0], np.linalg.norm(sums, axis=1) + 1e-9
        cosines = products / (lengths[1:] * lengths[0])
        spacings = self._spacings[[group, *others]] / sizes
        gaps = _log_distance(products / (sizes[1:] * sizes[0])) - (spacings[1:] + spacings[0]) / 2
        powers = _RATIO_POWER / np.sqrt(np.minimum(sizes[1:], sizes[0]))
        excess = np.maximum(gaps - np.log(_FREE_RATIO), 0)
        return (cosines - _NEUTRAL_SIMILARITY) / _COSINE_STEP - powers * excess

    def _join(self, staying: int, joining: int) -> None:
        links = self._links
        for other, weight in links.pop(joining).items():
            del links[other][joining]
            if other != staying:
                total = links[staying].get(other, 0) + weight
                links[staying][other] = links[other][staying] = total
        self._members[staying] += self._members.pop(joining)
        for totals in (self._sizes, self._sums, self._volumes, self._spacings):
            totals[staying] += totals[joining]


def _log_distance(cosines: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(1 - cosines, _LEAST_DISTANCE))


def _clearest(found: Affinities) -> Affinities:
    """Only its best matches of local features: in a small pile, look-alikes join by the rest."""
    is_clear = found.supports >= max(_CLEAR_SUPPORT, _CLEAR_SHARE * found.supports.max(initial=0))
    return Affinities(found.photos, found.supports * is_clear, 0 * found.patches)


def _matched(affinities: Mapping[int, Affinities]) -> np.ndarray:
    """(n, 2) pairs of photos that verification alone gives a whole link."""
    pairs = [
        (photo, other)
        for photo, found in affinities.items()
        for other in found.photos[
            ((found.supports > _SUPPORT[1]) | (found.patches > _PATCHES[1]))
            & (found.supports >= _CHANCE_SHARE * found.supports.max(initial=0))
        ]
    ]
    return np.array(pairs, int).reshape(-1, 2)


def _links(affinities: Mapping[int, Affinities]) -> dict[int, dict[int, float]]:
    lows, ones = np.transpose([_SUPPORT, _PATCHES])
    chance = {
        photo: min(_CHANCE_SHARE * each.supports.max(initial=0), _MOST_CHANCE)
        for photo, each in affinities.items()
    }
    links: dict[int, dict[int, float]] = {photo: {} for photo in affinities}
    for photo, found in affinities.items():
        evidence = np.column_stack([found.supports, found.patches])
        for other, kinds in zip(found.photos.tolist(), evidence, strict=True):
            if other in links:
                floors = np.maximum(lows, (min(chance[photo], chance[other]), 0))
                weight = ((kinds - floors) / (ones - lows)).max()
                weight = min(max(weight, _FAINTEST_LINK * (kinds[1] > 0)), _STRONGEST_LINK)
                if weight > links[photo].get(other, 0):
                    links[photo][other] = links[other][photo] = weight
    return links
