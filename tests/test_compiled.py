"""numba's cache, in a copy of the package."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.product import REPOSITORY

# How many bits apart the two signatures are that `_mutual_nearest` pairs, or 55 for no pair.
PAIRING = """
import numpy as np
from viewcone.shared.index.verification import _mutual_nearest
words, turns, signature = np.zeros(1, np.uint16), np.zeros(1, np.uint8), np.zeros((1, 2), np.uint64)
query = words[None], turns[None], signature[None]
found = _mutual_nearest(*query, words, turns, signature + 1, 4, 54)
print(found[1][0], len(_mutual_nearest.stats.cache_hits))
"""


@pytest.fixture
def package(tmp_path):
    package, ignored = tmp_path / "viewcone", shutil.ignore_patterns("__pycache__")
    shutil.copytree(REPOSITORY / "shared", package / "shared", ignore=ignored)
    shutil.copy(REPOSITORY / "viewcone" / "__init__.py", package)
    return package


def distance_and_cache_hits(package):
    no_home = {"HOME": os.devnull, "PYTHONPATH": str(package.parent)}
    command = [sys.executable, "-c", PAIRING]
    return subprocess.check_output(command, env=no_home, cwd=package.parent, text=True).split()


def test_a_change_in_another_file_is_compiled_in(package):
    assert distance_and_cache_hits(package) == ["2", "0"]
    assert distance_and_cache_hits(package) == ["2", "1"]
    for file, old, new, distance in [
        ("index/hamming.py", "return set_bits", "return 5 + set_bits", "7"),
        ("features/turns.py", "TURNS = 4", "TURNS = 5", "55"),
    ]:
        path = package / "shared" / file
        path.write_text(path.read_text().replace(old, new))
        assert distance_and_cache_hits(package) == [distance, "0"]


def test_it_runs_with_nowhere_to_write(package):
    for folder in {path.parent for path in package.rglob("*.py")}:
        (folder / "__pycache__").touch()  # unlike a folder's mode, this also stops root
    assert distance_and_cache_hits(package) == ["2", "0"]
