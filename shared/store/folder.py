"""A store in a local folder.

Paths are strings here, as Python 3.12's pathlib never frees a name that it has seen.
"""

# ruff: noqa: PTH102, PTH103, PTH105, PTH108, PTH110, PTH116, PTH120, PTH123, PTH208

import errno
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from viewcone.shared import hashes
from viewcone.shared.errors import UnavailableError
from viewcone.shared.store import keys
from viewcone.shared.store.backend import LEASE_S, Entry, StoreFullError, Versioned
from viewcone.shared.store.file_lock import turn

LOCK_FILE = ".lock"
# A turn is a few system calls. Whoever holds it longer is paused, as by Ctrl-Z.
TURN_PATIENCE_S, TURN_LOOK_INTERVAL_S = 0.2, 0.005
# Photos and positions are for the account that stores them, and any group that it lets in.
PRIVATE, PRIVATE_FILE = 0o700, 0o660


class FolderBackend:
    def __init__(self, root: Path) -> None:
        self.root, self.location = root, str(root)

    def names(self, prefix: str) -> Iterator[str]:
        with self._reaching(), suppress(FileNotFoundError):
            yield from os.listdir(self.path(prefix))

    def prepare(self) -> None:
        with self._reaching():
            self.root.mkdir(mode=PRIVATE, parents=True, exist_ok=True)
            with suppress(PermissionError):  # another account's, such as a mounted volume
                self.root.chmod(PRIVATE)

    def get(self, key: str) -> Versioned | None:
        with self._reaching(), suppress(FileNotFoundError), open(self.path(key), "rb") as file:
            return Versioned(file.read(), _version_of(os.fstat(file.fileno())))
        return None

    def get_range(self, key: str, start: int, size: int) -> bytes:
        with self._reaching(), suppress(FileNotFoundError), open(self.path(key), "rb") as file:
            file.seek(start)
            return file.read(min(size, os.fstat(file.fileno()).st_size))
        return b""

    def version(self, key: str) -> str | None:
        with self._reaching(), suppress(FileNotFoundError, NotADirectoryError):
            return _version_of(os.stat(self.path(key)))
        return None

    def put(self, key: str, data: bytes) -> None:
        with self._reaching(), self._staged(data) as staged:
            self._move_in(staged, key)

    def put_if(self, key: str, data: bytes, version: str | None) -> bool:
        """A writer deletes what its rivals have staged, and only then compares versions.

        So a rival that compared earlier has moved its file in by now, or never will.
        """
        claim = hashes.digest(key)[:8]
        while self.version(key) == version:
            # Taking turns keeps rivals from undoing each other's work again and again.
            own_turn = turn(self.root / LOCK_FILE, TURN_PATIENCE_S, TURN_LOOK_INTERVAL_S)
            with self._reaching(), self._staged(data, claim) as staged, own_turn:
                for name in os.listdir(self.path(keys.INCOMING)):
                    if name.startswith(claim) and not staged.endswith(name):
                        _unlink(self.path(keys.INCOMING) + name)
                if self.version(key) == version:
                    with suppress(FileNotFoundError):
                        self._move_in(staged, key)
                        return True
        return False

    def delete(self, key: str) -> None:
        with self._reaching():
            _unlink(self.path(key))

    def delete_leased(self, key: str, lease: Entry) -> bool:
        if time.time() > lease.modified + LEASE_S:
            return False
        # If this process sleeps just here, the lease's folder will be gone, and the move fails.
        folder = os.path.dirname(self.path(lease.key))
        with self._reaching(), suppress(FileNotFoundError):
            os.replace(self.path(key), f"{folder}/doomed")
            os.unlink(f"{folder}/doomed")
        return os.path.exists(folder)

    def delete_under(self, prefix: str) -> None:
        for entry in list(self.entries(prefix)):
            self.delete(entry.key)
        # Only empty folders are left, unless a late writer is adding to them.
        shutil.rmtree(self.path(prefix), ignore_errors=True)

    def entries(self, prefix: str) -> Iterator[Entry]:
        with self._reaching(), suppress(FileNotFoundError, NotADirectoryError):
            for child in sorted(os.scandir(self.path(prefix)), key=lambda found: found.name):
                if not keys.is_safe(child.name):
                    continue
                if child.is_dir():
                    yield from self.entries(f"{prefix}{child.name}/")
                else:
                    with suppress(FileNotFoundError):
                        status = child.stat()
                        yield Entry(prefix + child.name, status.st_size, status.st_mtime)

    def path(self, key: str) -> str:
        return f"{self.root}/{keys.checked(key)}"

    @contextmanager
    def _staged(self, data: bytes, claim: str = "") -> Iterator[str]:
        staged = self.path(keys.INCOMING + claim + keys.token()[len(claim) :])
        with suppress(FileExistsError):
            os.mkdir(self.path(keys.INCOMING))
        try:
            with open(staged, "xb", opener=partial(os.open, mode=PRIVATE_FILE)) as file:
                file.write(data)
                file.flush()
                # The kernel's own timestamps are too coarse to tell two quick writes apart.
                os.utime(file.fileno(), ns=(time.time_ns(),) * 2)
                os.fsync(file.fileno())
            yield staged
        finally:
            _unlink(staged)

    def _move_in(self, staged: str, key: str) -> None:
        os.makedirs(os.path.dirname(self.path(key)), exist_ok=True)
        os.replace(staged, self.path(key))

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = error.strerror or error
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise StoreFullError.at(self.location, cause) from error
            raise UnavailableError(f"cannot use the store at {self.root}: {cause}") from error


def _unlink(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def _version_of(status: os.stat_result) -> str:
    return f"{status.st_ino}-{status.st_mtime_ns}-{status.st_size}"
