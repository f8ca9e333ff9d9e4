"""A real file system that is small enough to fill."""

import subprocess
from contextlib import contextmanager

import pytest


@contextmanager
def mounted(disk, size="64m"):
    disk.mkdir()
    mounting = subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", disk])
    if mounting.returncode:
        pytest.skip("mounting a small disk needs root on Linux")
    try:
        yield disk
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    with pytest.raises(OSError, match="No space left"), (disk / "filler").open("ab", 0) as filler:
        while True:
            filler.write(bytes(1 << 20))
