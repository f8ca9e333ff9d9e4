"""The first stage of a search among many photos: a few features of each, listed by word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewcone.shared.compiled import compiled
from viewcone.shared.features.turns import TURNS
from viewcone.shared.index.hamming import hamming
from viewcone.shared.index.kernel import FULL_WEIGHT, Hits, Probes, burst_weights, doubled
from viewcone.shared.index.rows import NO_ROWS, Rows


@dataclass(frozen=True)
class InvertedFile:
    """It takes 19 bytes a feature."""

    starts: np.ndarray  # (words + 1,) int32
    slots: np.ndarray  # (m,) uint16: photo × 4 + turn
    signatures: np.ndarray  # (m, 2) uint64
    weights: np.ndarray  # (m,) uint8

    def hits(self, probes: Probes, similarity_at: np.ndarray, first_photo: int) -> Hits:
        lists = self.starts, self.slots, self.signatures, self.weights
        return Hits(*_look_up(probes, similarity_at, first_photo * TURNS, *lists))

    def without(self, photos: Sequence[int]) -> "InvertedFile":
        kept = ~np.isin(self.slots // TURNS, photos)
        starts = np.append(0, np.cumsum(kept))[self.starts].astype(np.int32)
        return InvertedFile(starts, self.slots[kept], self.signatures[kept], self.weights[kept])


def invert(photos: Sequence[Rows], word_count: int) -> InvertedFile:
    every = photos or [NO_ROWS]
    words = np.concatenate([rows.words for rows in every])
    order = np.argsort(words, kind="stable")
    slots = [rows.turns.astype(np.uint16) + photo * TURNS for photo, rows in enumerate(every)]
    weights = np.concatenate([burst_weights(rows.words, rows.turns) for rows in every])
    return InvertedFile(
        starts=np.searchsorted(words[order], np.arange(word_count + 1)).astype(np.int32),
        slots=np.concatenate(slots)[order],
        signatures=np.concatenate([rows.signatures for rows in every])[order],
        weights=(FULL_WEIGHT * weights[order]).astype(np.uint8),
    )


@compiled(nogil=True)
def _look_up(
    probes: Probes,
    similarity_at: np.ndarray,
    first_slot: int,
    starts: np.ndarray,
    all_slots: np.ndarray,
    signatures: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    probe_starts, probe_features, probe_turns, probe_signatures = probes
    features, slots = np.empty(1 << 12, np.int32), np.empty(1 << 12, np.int32)
    found, count = np.empty(1 << 12, np.float32), 0
    close = np.empty(np.diff(starts).max() + 1, np.uint64)
    for word in np.flatnonzero(np.diff(probe_starts)):
        for probe in range(probe_starts[word], probe_starts[word + 1]):
            low, high, listed = probe_signatures[probe, 0], probe_signatures[probe, 1], 0
            for entry in range(np.uint64(starts[word]), np.uint64(starts[word + 1])):
                close[np.uint64(listed)] = entry
                listed += hamming(low, high, signatures, entry) < len(similarity_at)
            while count + listed > len(found):
                features, slots, found = doubled(features), doubled(slots), doubled(found)
            for entry in close[:listed]:
                slot = np.int64(all_slots[entry])
                turn = (np.int64(probe_turns[probe]) - slot) & (TURNS - 1)
                features[count] = probe_features[probe]
                slots[count] = first_slot + slot // TURNS * TURNS + turn
                similarity = similarity_at[hamming(low, high, signatures, entry)]
                found[count] = similarity * np.float32(weights[entry])
                count += 1
    return features[:count], slots[:count], found[:count]
