"""A store in a local folder."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from viewcone.shared.errors import UnavailableError
from viewcone.shared.store import keys
from viewcone.shared.store.backend import Entry, Versioned

LOCK_FILE = ".lock"


class FolderBackend:
    def __init__(self, root: Path) -> None:
        self.root = root

    def prepare(self) -> None:
        with self._reaching():
            # Photos and positions are private to the account that stores them.
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def get(self, key: str) -> Versioned | None:
        with self._reaching(), suppress(FileNotFoundError), self._path(key).open("rb") as file:
            return Versioned(file.read(), _version_of(os.fstat(file.fileno())))
        return None

    def version(self, key: str) -> str | None:
        with self._reaching(), suppress(FileNotFoundError):
            return _version_of(self._path(key).stat())
        return None

    def put(self, key: str, data: bytes) -> None:
        with self._reaching(), self._staged(data) as staged:
            self._move_in(staged, key)

    def put_if(self, key: str, data: bytes, version: str | None) -> bool:
        with self._reaching(), self._staged(data) as staged, FileLock(self.root / LOCK_FILE):
            if self.version(key) != version:
                return False
            self._move_in(staged, key)
            return True

    def delete(self, key: str) -> None:
        with self._reaching():
            self._path(key).unlink(missing_ok=True)

    def delete_under(self, prefix: str) -> None:
        for entry in list(self.entries(prefix)):
            self.delete(entry.key)
        # Only empty folders are left, unless a late writer is adding to them.
        shutil.rmtree(self._path(prefix), ignore_errors=True)

    def entries(self, prefix: str) -> Iterator[Entry]:
        with self._reaching(), suppress(FileNotFoundError):
            for child in sorted(os.scandir(self._path(prefix)), key=lambda found: found.name):
                if child.is_dir():
                    yield from self.entries(f"{prefix}{child.name}/")
                elif not child.name.startswith("."):
                    with suppress(FileNotFoundError):
                        status = child.stat()
                        yield Entry(prefix + child.name, status.st_size, status.st_mtime)

    def _path(self, key: str) -> Path:
        return self.root / keys.checked(key)

    @contextmanager
    def _staged(self, data: bytes) -> Iterator[Path]:
        staged = self._path(keys.INCOMING + secrets.token_hex(8))
        staged.parent.mkdir(exist_ok=True)
        try:
            with staged.open("xb") as file:
                file.write(data)
                file.flush()
                # The kernel's own timestamps are too coarse to tell two quick writes apart.
                os.utime(staged, ns=(time.time_ns(),) * 2)
                os.fsync(file.fileno())
            yield staged
        finally:
            staged.unlink(missing_ok=True)

    def _move_in(self, staged: Path, key: str) -> None:
        path = self._path(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        staged.replace(path)

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = error.strerror or error
            raise UnavailableError(f"cannot use the store at {self.root}: {cause}") from error


def _version_of(status: os.stat_result) -> str:
    return f"{status.st_ino}-{status.st_mtime_ns}-{status.st_size}"
