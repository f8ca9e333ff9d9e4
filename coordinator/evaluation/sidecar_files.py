"""Saving a sidecar so that nothing about its file changes but the content."""

import errno
import os
import secrets
import shutil
import stat
from contextlib import suppress
from pathlib import Path


def save_sidecar(path: Path, data: bytes, photo: Path) -> None:
    """Replaces the file atomically, unless that would lose its owner, attributes or hard links.

    A new sidecar gets the photo's owner and mode.
    """
    before = path.stat() if path.exists() else None
    # The administrator may write anywhere, so the mode has to be asked as well.
    if before and not (before.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "it is read-only")
    staged = path.with_name(f".viewcone-{secrets.token_hex(8)}.xmp")
    try:
        with staged.open("xb") as file:
            is_alike = (
                _copy_attributes(staged, path) if before else _protect_like_photo(staged, photo)
            )
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if not before or (is_alike and before.st_nlink == 1):
            staged.replace(path)
            return
    finally:
        with suppress(OSError):
            staged.unlink()
    with path.open("r+b") as file:  # the staged copy has shown that there is room
        file.write(data)
        file.truncate()


def _copy_attributes(staged: Path, path: Path) -> bool:
    """Gives `staged` the old file's owner, mode and extended attributes. Returns whether it did."""
    if not hasattr(os, "listxattr"):  # on macOS, Python cannot copy Finder's tags or an ACL
        return False
    with suppress(OSError):
        owner = path.stat()
        os.chown(staged, owner.st_uid, owner.st_gid)
        shutil.copystat(path, staged)
        return True
    return False


def _protect_like_photo(staged: Path, photo: Path) -> bool:
    """A sidecar tells where its photo was taken, so it gets the photo's owner and mode."""
    with suppress(OSError):
        like = photo.stat()
        os.chown(staged, like.st_uid, like.st_gid)
        staged.chmod(stat.S_IMODE(like.st_mode) & 0o666 | stat.S_IWUSR)
        return True
    return False
