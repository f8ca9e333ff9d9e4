"""Photo-to-photo matching by phrases that carry signatures and their pair's geometry."""

from dataclasses import astuple, dataclass
from itertools import product

import numpy as np

from viewcone.shared.features.local import Features, root_sift
from viewcone.shared.matching.hamming import BITS
from viewcone.shared.phrases.encoding import look_up, phrase_ids
from viewcone.shared.phrases.wording import Wording

_FARTHEST = 2 * 54  # bits in both signatures: twice what verification allows a single feature
_MOST_TURN = np.radians(30)
_MOST_LOG_RATIO = 0.5


@dataclass(frozen=True)
class Occurrences:
    """A photo's pairs, each with its lesser word first."""

    phrases: np.ndarray  # (n,) ids
    pairs: np.ndarray  # (n,) indices into the wording's pairs
    signatures: np.ndarray  # (n, 4) uint64: the signs of both rotated residuals
    directions: np.ndarray  # (n,) radians
    log_ratios: np.ndarray  # (n,) of the two keypoints' sizes


class SignedPhrases:
    """The default's match kernel, with a phrase in the place of a word."""

    def __init__(
        self, photos: list[tuple[Wording, Features]], codebook: np.ndarray, rotation: np.ndarray
    ) -> None:
        self._codebook, self._rotation = codebook @ rotation, rotation
        found = [self._occurrences(*photo, words=1) for photo in photos]
        counts = [len(each.phrases) for each in found]
        columns = [np.concatenate(column) for column in zip(*map(astuple, found), strict=True)]
        order = np.argsort(columns[0], kind="stable")
        self._index = Occurrences(*(column[order] for column in columns))
        self._photos = np.repeat(np.arange(len(photos)), counts)[order]
        self._norms = np.sqrt(np.maximum(counts, 100))

    def scores(self, wording: Wording, features: Features) -> np.ndarray:
        """(photos,). Every soft word of the query is looked up."""
        query, index = self._occurrences(wording, features, wording.words.shape[1]), self._index
        ours, theirs = look_up(query.phrases, index.phrases)
        bits = np.bitwise_count(query.signatures[ours] ^ index.signatures[theirs]).sum(axis=1)
        agree = (
            (bits <= _FARTHEST)
            & (np.cos(query.directions[ours] - index.directions[theirs]) > np.cos(_MOST_TURN))
            & (np.abs(query.log_ratios[ours] - index.log_ratios[theirs]) < _MOST_LOG_RATIO)
        )
        best = np.zeros((len(wording.pairs), len(self._norms)))
        cells = query.pairs[ours[agree]], self._photos[theirs[agree]]
        np.maximum.at(best, cells, (1 - bits[agree] / BITS) ** 3)
        shares = best / np.maximum(best.sum(axis=1, keepdims=True), 1e-9)
        return (best * np.sqrt(shares)).sum(axis=0) / self._norms

    def _occurrences(self, wording: Wording, features: Features, words: int) -> Occurrences:
        rotated = root_sift(features.descriptors) @ self._rotation
        signs = np.packbits(rotated[:, None] > self._codebook[wording.words[:, :words]], axis=2)
        readings = np.array(list(product(range(words), repeat=2)))
        pairs = np.repeat(np.arange(len(wording.pairs)), len(readings))
        ends, ranks = wording.pairs[pairs], np.tile(readings, (len(wording.pairs), 1))
        by_word = np.argsort(wording.words[ends, ranks], axis=1)
        ends, ranks = (np.take_along_axis(each, by_word, 1) for each in (ends, ranks))
        across, down = (features.points[ends[:, 1]] - features.points[ends[:, 0]]).T
        return Occurrences(
            phrases=phrase_ids(*wording.words[ends, ranks].T),
            pairs=pairs,
            signatures=signs.view(np.uint64)[ends, ranks].reshape(-1, 4),
            directions=np.arctan2(down, across),
            log_ratios=np.log(features.sizes[ends[:, 1]] / features.sizes[ends[:, 0]]),
        )
