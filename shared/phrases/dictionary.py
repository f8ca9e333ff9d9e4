"""The bag-of-phrases dictionary: every landmark's phrases together (section 3.2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewcone.shared.phrases.selection import RankedPhrases


@dataclass(frozen=True)
class Dictionary:
    phrases: np.ndarray  # (n,) int32 ids, sorted and distinct
    members: np.ndarray  # int32 indices into `phrases`, landmark after landmark, best first
    offsets: np.ndarray  # (landmarks + 1,) where each landmark's members start

    def share(self, landmark: int) -> np.ndarray:
        """Indices into `phrases` of one landmark's phrases, best first."""
        return self.members[self.offsets[landmark] : self.offsets[landmark + 1]]


def build_dictionary(selections: Sequence[RankedPhrases]) -> Dictionary:
    """Landmarks are numbered in the order given."""
    shares = [selection.phrases for selection in selections]
    phrases, members = np.unique(np.concatenate(shares), return_inverse=True)
    return Dictionary(phrases, members.astype(np.int32), np.cumsum([0, *map(len, shares)]))
