"""Groups of photos that show one place: agglomerative clustering on the graph of their matches.

One photo of two buildings links them, so links alone would chain a whole street together. Two
groups join only if their links are many for their size, the more so the less alike they look.
"""

import heapq
from collections.abc import Mapping

import numpy as np

from viewcone.shared.labelling.affinity import Affinities

# Each kind of evidence counts from the first figure, and as one link at the second.
_SUPPORT, _PATCHES, _SIMILARITY = (4, 10), (7, 14), (0.62, 0.77)
_STRONGEST_LINK = 3
# Where buildings share their windows, chance reaches a share of a photo's best support.
_CHANCE_SHARE, _MOST_CHANCE = 0.1, 40
# The links between two groups are weighed against this power of all that the smaller one has.
_SIZE_POWER = 0.5
# A landmark's sides share few views, so groups of more than so many photos join more readily.
_LARGE_GROUP, _LARGE_POWER = 10, 0.3
# The factor on a pair's score grows by e for each quarter of similarity above this.
_NEUTRAL_SIMILARITY, _SIMILARITY_WEIGHT = 0.5, 4
_LEAST_SCORE = 0.8
_SAMPLE = 500
# In real piles of many places, the median is up to this.
_UNRELATED_COSINE = 0.3
_CLEAR_SHARE = 1 / 3  # of a photo's best support


def group_photos(affinities: Mapping[int, Affinities], vectors: np.ndarray) -> list[list[int]]:
    """The largest first. `vectors` is (photos, d), and d is 0 without learned features."""
    usual = _usual_cosine(affinities, vectors)
    links = _links(affinities, usual)
    members = {photo: [photo] for photo in affinities}
    volumes, sums = np.zeros(len(vectors)), vectors.astype(float)
    sizes = np.ones(len(vectors))
    for photo, own in links.items():
        volumes[photo] = sum(own.values())

    def best_of(group: int) -> tuple[float, int, int]:
        """Its best partner, as an entry of the heap."""
        if not (others := list(links[group])):
            return 0, group, group
        between, pairs = np.array([*links[group].values()]), sizes[others] * sizes[group]
        if vectors.size:
            similarities = (sums[others] @ sums[group] / pairs - usual) / (1 - usual)
        else:  # the density of their links stands in
            similarities = np.sqrt(between / pairs / _STRONGEST_LINK)
        scores = between / (np.minimum(volumes[group], volumes[others]) + 1) ** _SIZE_POWER
        scores *= np.exp(_SIMILARITY_WEIGHT * (similarities - _NEUTRAL_SIMILARITY))
        scores *= (
            np.maximum(np.minimum(sizes[group], sizes[others]) / _LARGE_GROUP, 1) ** _LARGE_POWER
        )
        return -float(scores.max()), group, others[scores.argmax()]

    heap = sorted(map(best_of, members))
    while heap and -heap[0][0] >= _LEAST_SCORE:
        _, group, other = entry = heapq.heappop(heap)
        if group not in members:
            continue
        if best_of(group) == entry:
            _join(links, group, other)
            members[group] += members.pop(other)
            for totals in (volumes, sums, sizes):
                totals[group] += totals[other]
        heapq.heappush(heap, best_of(group))
    return sorted(map(sorted, members.values()), key=lambda group: (-len(group), group))


def _usual_cosine(affinities: Mapping[int, Affinities], vectors: np.ndarray) -> float:
    """That of unrelated photos: the pile's median, unless most of the pile shows one place."""
    sample = vectors[:: -(-len(vectors) // _SAMPLE)]
    median = min(float(np.median(sample @ sample.T)), 0.99)
    if median <= _UNRELATED_COSINE:
        return median
    local = {photo: _clearest(each) for photo, each in affinities.items()}
    largest = max(map(len, group_photos(local, vectors[:, :0])), default=0)
    return _UNRELATED_COSINE if 2 * largest > len(affinities) else median


def _clearest(found: Affinities) -> Affinities:
    """Only its best matches of local features: in a small pile, look-alikes join by the rest."""
    is_clear = found.supports >= _CLEAR_SHARE * found.supports.max(initial=0)
    return Affinities(found.photos, found.supports * is_clear, 0 * found.patches, 0 * found.cosines)


def _links(affinities: Mapping[int, Affinities], usual: float) -> dict[int, dict[int, float]]:
    lows, ones = np.transpose([_SUPPORT, _PATCHES, _SIMILARITY])
    chance = {
        photo: min(_CHANCE_SHARE * each.supports.max(initial=0), _MOST_CHANCE)
        for photo, each in affinities.items()
    }
    links: dict[int, dict[int, float]] = {photo: {} for photo in affinities}
    for photo, found in affinities.items():
        evidence = np.column_stack(
            [found.supports, found.patches, (found.cosines - usual) / (1 - usual)]
        )
        for other, kinds in zip(found.photos.tolist(), evidence, strict=True):
            if other in links:
                floors = np.maximum(lows, (min(chance[photo], chance[other]), 0, 0))
                weight = min(((kinds - floors) / (ones - lows)).max(), _STRONGEST_LINK)
                if weight > links[photo].get(other, 0):
                    links[photo][other] = links[other][photo] = weight
    return links


def _join(links: dict[int, dict[int, float]], staying: int, joining: int) -> None:
    for other, weight in links.pop(joining).items():
        del links[other][joining]
        if other != staying:
            links[staying][other] = links[other][staying] = links[staying].get(other, 0) + weight
