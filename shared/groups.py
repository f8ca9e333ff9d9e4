"""Sequences: made on demand, cut into runs, or ordered by their elements' groups."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


class Lazy(Sequence[T]):
    """Each element is made when it is first asked for, and then kept."""

    def __init__(self, length: int, make: Callable[[int], T]) -> None:
        self._length, self._make, self._made = length, make, dict[int, T]()

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, at: Any) -> Any:
        if (at := range(self._length)[at]) not in self._made:
            self._made[at] = self._make(at)
        return self._made[at]


def runs_of(size: int, items: Sequence[T]) -> list[list[T]]:
    """Consecutive lists of `size` items, of which the last may be shorter."""
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def ranks_within(groups: np.ndarray) -> np.ndarray:
    """For each element, how many earlier ones are of its group."""
    order = np.argsort(groups, kind="stable")
    ranks = np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks


def taking_turns(groups: Sequence[object] | np.ndarray, seed: int) -> np.ndarray:
    """Every index, in a random order in which the groups take turns: small ones are heard too."""
    shuffled = np.random.default_rng(seed).permutation(len(groups))
    return shuffled[np.argsort(ranks_within(np.asarray(groups)[shuffled]), kind="stable")]
