"""The bag-of-phrases dictionary: every landmark's phrases together (section 3.2)."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from viewcone.shared.phrases.classifier import Classifier

_AT_ONCE = 1000  # landmarks


@dataclass(frozen=True)
class Dictionary:
    phrases: np.ndarray  # (n,) int32 ids, sorted and distinct


def build_dictionary(classifiers: Iterable[Classifier]) -> Dictionary:
    phrases, shares = np.empty(0, np.int32), (each.phrases for each in classifiers)
    while some := list(islice(shares, _AT_ONCE)):
        phrases = np.union1d(phrases, np.concatenate(some))
    return Dictionary(phrases)
