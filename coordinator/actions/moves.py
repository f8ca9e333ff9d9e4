"""Where folders have gone, as told by the files that turned up under the same names elsewhere."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache


class Moves:
    def __init__(self, has_left: Callable[[str], bool]) -> None:
        self._has_left = cache(has_left)
        self._files: set[str] = set()
        self._folders: dict[str, set[str]] = defaultdict(set)

    def __contains__(self, source: str) -> bool:
        return source in self._files

    def add(self, before: str, after: str) -> None:
        self._files.add(before)
        before = posixpath.normpath(before)
        while before != after and posixpath.basename(before) == posixpath.basename(after):
            before, after = posixpath.dirname(before), posixpath.dirname(after)
            if not self._has_left(before):
                return
            self._folders[before].add(after)

    def origins_of(self, folders: Sequence[str]) -> list[str]:
        return [before for before, places in self._folders.items() if places.intersection(folders)]

    def places_of(self, source: str) -> Iterator[str]:
        """Where a file would be if it had gone with a folder above it, the nearest first."""
        folder = source = posixpath.normpath(source)
        while folder != (folder := posixpath.dirname(folder)):
            yield from (it + source[len(folder) :] for it in sorted(self._folders.get(folder, ())))
