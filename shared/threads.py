"""Waiting for several files or objects at once."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from viewcone.shared.groups import runs_of

T = TypeVar("T")
R = TypeVar("R")

# Enough to hide a store's round trips. Each thread holds one photo in memory.
THREADS = 4
WINDOW = 64


def in_threads(action: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """`map`, on a few threads."""
    if len(items) == 1:
        yield action(items[0])
        return
    with ThreadPoolExecutor(THREADS) as threads:
        for window in runs_of(WINDOW, items):
            yield from threads.map(action, window)
