"""A pile as a graph of its photos, and the signals of any two groups that an edge connects."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from viewcone.shared.labelling.circumstances import (
    Circumstances,
    aims_of,
    nearest_pairs,
    successive_pairs,
)
from viewcone.shared.labelling.links import Links
from viewcone.shared.labelling.whitening import whitened
from viewcone.shared.photos.tags import USUAL_GPS_ERROR_M
from viewcone.shared.scoring.evidence import Signals

_FAINTEST = -8.0  # the log odds of a pair that was not compared
_CHANCE_SUPPORT, _CLEAR_SUPPORT = np.log1p([4, 20])
_LARGE_PILE = 200
_PAIRS_AT_ONCE = 20_000


class PileGraph:
    """Photos go by their numbers. `vectors` is (photos, d), and d is 0 without a network."""

    def __init__(
        self, links: Sequence[Links], vectors: np.ndarray, circumstances: Sequence[Circumstances]
    ) -> None:
        self.size, self._aims = len(links), aims_of(circumstances)
        ours = np.repeat(np.arange(self.size), [len(each.photos) for each in links])
        theirs, log_odds, supports, shares = map(
            np.concatenate, zip(*map(_columns, links), strict=True)
        )
        linked, near = np.column_stack([ours, theirs]), nearest_pairs(self._aims)
        successive, soon = successive_pairs(circumstances)
        self._edges = np.vstack([linked, near, successive])

        def column(values: np.ndarray | float, first: int, count: int) -> np.ndarray:
            whole = np.zeros(len(self._edges))
            whole[first : first + count] = values
            return whole

        strengths = np.maximum(log_odds - _FAINTEST, 0)
        # Between two groups, the best of each strength counts, and the total of each amount.
        self._strengths = {
            "odds": column(strengths, 0, len(linked)),
            "share": column(np.maximum(shares, 0), 0, len(linked)),
            "support": column(supports, 0, len(linked)),
        }
        self._best = {name: self._at_photos(it) for name, it in self._strengths.items()}
        # Where buildings share their windows, chance reaches a good share of a photo's best match.
        is_clear = supports > np.maximum(_CLEAR_SUPPORT, self._best["support"][ours] - np.log(3))
        self._amounts = {
            "clear matches": column(is_clear, 0, len(linked)),
            "links": column(expit(log_odds), 0, len(linked)),
            "matches": column(np.maximum(supports - _CHANCE_SUPPORT, 0), 0, len(linked)),
            "mixture": column(np.maximum(shares, 0), 0, len(linked)),
            "neighbours": column(1, 0, len(linked)),
            "near": column(1, len(linked), len(near)),
            "soon": column(soon, len(linked) + len(near), len(soon)),
        }
        self._spaces: dict[str, np.ndarray] = {}
        if vectors.size:
            self._spaces = {"": vectors, "whitened ": whitened(vectors, linked[log_odds > 0])}
        self._spacings = {
            name: _log_distance(self._at_photos(_products(it, self._edges), -1))
            for name, it in self._spaces.items()
        }

    def between(self, groups: np.ndarray) -> tuple[np.ndarray, Signals]:
        """For each photo's group: (n, 2) connected groups, the lower first, and their signals.

        A *share* is of all that a group has with any photo, and a group's *own* strength is that of
        its photos' best edges. A *gap* compares the groups' distance with that of nearest photos.
        """
        ends = np.sort(groups[self._edges], axis=1)
        is_between = ends[:, 0] != ends[:, 1]
        keys, rows = np.unique(ends[is_between] @ (self.size, 1), return_inverse=True)
        pairs = np.column_stack(np.divmod(keys, self.size))
        members = csr_array((np.ones(self.size), (groups, np.arange(self.size))), (self.size,) * 2)
        sizes = np.maximum(members.sum(axis=1), 1)
        fewer, more = np.sort(sizes[pairs], axis=1).T
        signals = {"fewer": np.log(fewer), "more": np.log(more)}
        signals["pile"] = np.full(len(pairs), np.log(min(self.size, _LARGE_PILE)))
        for name, amounts in self._amounts.items():
            total = np.bincount(rows, amounts[is_between], len(pairs))
            volumes = np.bincount(ends.ravel(), amounts.repeat(2), self.size)[pairs]
            signals[name] = np.log1p(total)
            signals[f"density of {name}"] = np.sqrt(total / (fewer * more))
            signals[f"share of {name}"] = np.sqrt(total / (volumes.min(axis=1) + 1))
            signals[f"lesser share of {name}"] = np.sqrt(total / (volumes.max(axis=1) + 1))
        for name, strengths in self._strengths.items():
            best = np.zeros(len(pairs))
            np.maximum.at(best, rows, strengths[is_between])
            own = np.sort((members @ self._best[name] / sizes)[pairs], axis=1)
            signals[f"best {name}"] = best
            signals[f"lower own {name}"], signals[f"higher own {name}"] = own.T
        for name, vectors in self._spaces.items():
            means = members @ vectors / sizes[:, None]
            products, lengths = _products(means, pairs), np.linalg.norm(means, axis=1) + 1e-9
            spacings = (members @ self._spacings[name] / sizes)[pairs].mean(axis=1)
            signals[f"{name}cosine"] = products / lengths[pairs].prod(axis=1)
            signals[f"{name}mean cosine"] = products
            signals[f"{name}gap"] = _log_distance(products) - spacings
        tagged = members @ self._aims.any(axis=1)
        aims = members @ self._aims / np.maximum(tagged, 1)[:, None]
        metres = np.linalg.norm(aims[pairs[:, 0]] - aims[pairs[:, 1]], axis=1)
        signals["tagged"] = tagged[pairs].all(axis=1)
        signals["apart"] = signals["tagged"] * np.log1p(metres / USUAL_GPS_ERROR_M).clip(max=8)
        return pairs, signals

    def _at_photos(self, values: np.ndarray, least: float = 0) -> np.ndarray:
        """(photos,) the highest value of each one's edges."""
        best, is_loop = np.full(self.size, float(least)), np.equal(*self._edges.T)
        np.maximum.at(best, self._edges[~is_loop].ravel(), values[~is_loop].repeat(2))
        return best


def _columns(links: Links) -> tuple[np.ndarray, ...]:
    return links.photos, links.log_odds, links.supports, links.shares


def _products(vectors: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    runs = np.array_split(pairs, len(pairs) // _PAIRS_AT_ONCE + 1)
    return np.concatenate([np.einsum("ij,ij->i", *vectors[run.T]) for run in runs])


def _log_distance(cosines: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(1 - cosines, 0.02))
