"""Whether a file is known to be gone: a folder above it can be listed, and has nothing for it."""

import os
import posixpath
import stat
from functools import cache
from pathlib import Path

from viewcone.shared.names import printable
from viewcone.shared.photos.files import is_zip, names_in, status_of
from viewcone.shared.photos.layout import has_video_suffix, without_stub


class Presence:
    """Lists each folder once. A source is an absolute path as `printable` spells it."""

    def __init__(self) -> None:
        self._find, self._names = cache(self._look_up), cache(_names_by_spelling)

    def is_gone(self, source: str) -> bool:
        try:
            return source.startswith("/") and self._find(posixpath.normpath(source)) is None
        except (OSError, ValueError, RecursionError):
            return False  # a broken link, a damaged zip or a locked folder may yet hold it

    def _look_up(self, source: str) -> Path | None:
        if os.path.lexists(source):
            return Path(source)
        above, name = posixpath.split(source)
        if not (folder := self._find(above)):
            return None
        if stat.S_ISDIR(status_of(folder).mode) or is_zip(folder):
            found = self._names(folder).get(name)
            return folder / found if found else None
        return folder if has_video_suffix(folder) else None  # it stands for its frames


def _names_by_spelling(folder: Path) -> dict[str, str]:
    return {printable(name): name for name in map(without_stub, names_in(folder))}
