"""The machine's cache of a bucket's parts, against a real MinIO."""

import os
import time
from dataclasses import dataclass

import numpy as np
import pytest

from tests.curation.curator import ask, known
from tests.product import Viewcone
from viewcone.shared import hashes
from viewcone.shared.store import checksum, keys
from viewcone.shared.store.arrays import save_arrays
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.mapped import map_arrays, purge_cache
from viewcone.shared.store.parts import drop_photos
from viewcone.shared.upkeep.check import check_store

FIRST, SECOND, THIRD = (f"{keys.PARTS}rows/{hashes.digest(number)}" for number in range(3))


@dataclass(frozen=True)
class Row:
    values: np.ndarray


ROWS = {photo: Row(np.full(500_000, ord(photo), np.uint8)) for photo in "ab"}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("VIEWCONE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("VIEWCONE_CACHE_GB", "0.0025")
    return lambda: [path.read_bytes() for path in (tmp_path / "cache").glob("*/*@*")]


@pytest.fixture
def bucket(minio_server):
    store = Viewcone({"VIEWCONE_STORE": "s3://viewcone", **minio_server.environment}).store()
    for key in (FIRST, SECOND, THIRD):
        save_arrays(store, key, ROWS)
    return store


def test_a_part_is_fetched_once_and_the_cache_is_bounded(bucket, cache, monkeypatch):
    fetched, get = [], bucket.backend.get
    monkeypatch.setattr(bucket.backend, "get", lambda key: fetched.append(key) or get(key))
    in_use = map_arrays(bucket, FIRST, dict[str, Row])
    for key in (SECOND, SECOND, THIRD, FIRST, SECOND):
        np.testing.assert_array_equal(
            map_arrays(bucket, key, dict[str, Row])["b"].values, ROWS["b"].values
        )
    assert fetched == [FIRST, SECOND, THIRD, SECOND]
    assert len(cache()) == 2
    assert not in_use["a"].values.flags.writeable


def test_an_erasure_reaches_the_cache(bucket, cache):
    for key in (FIRST, SECOND):
        map_arrays(bucket, key, dict[str, Row])
    assert not drop_photos(bucket, SECOND, {"c"})
    assert drop_photos(bucket, FIRST, {"a"})
    purge_cache(bucket, erasures=1)
    assert len(cache()) == 1
    assert list(map_arrays(bucket, FIRST, dict[str, Row])) == ["b"]


def test_a_folders_part_is_checked_and_not_copied(store, cache):
    save_arrays(store, FIRST, ROWS)
    map_arrays(store, FIRST, dict[str, Row])
    assert cache() == []
    store.backend.put(FIRST, store.backend.get(FIRST).data[:-1] + b"?")
    with pytest.raises(LostObjectError):
        map_arrays(store, FIRST, dict[str, Row])


def test_with_nowhere_to_keep_a_cache_a_part_is_read(bucket, monkeypatch):
    monkeypatch.setenv("VIEWCONE_CACHE", "/dev/null/cache")
    assert list(map_arrays(bucket, FIRST, dict[str, Row])) == ["a", "b"]


def overwrite(path):
    """In place, and with its size and date as they were."""
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # the clock is coarse
        with path.open("r+b") as file:
            file.seek(before.st_size // 10)
            file.write(bytes(before.st_size - file.tell()))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("damage", [overwrite, lambda path: os.truncate(path, 0)])
def test_a_damaged_copy_is_fetched_again_and_found_by_a_check(damage, bucket, cache, tmp_path):
    map_arrays(bucket, FIRST, dict[str, Row])
    [copy] = tmp_path.glob("cache/*/*@*")
    damage(copy)
    assert (map_arrays(bucket, FIRST, dict[str, Row])["b"].values == ord("b")).all()
    assert check_store(bucket).faults == []
    damage(copy)
    assert [(fault.key, fault.mended) for fault in check_store(bucket).faults] == [(FIRST, True)]
    assert cache() == []


def test_a_file_is_read_whole_once_a_week(store, cache, monkeypatch):
    save_arrays(store, FIRST, ROWS)
    checked, is_intact, now = [], checksum.is_intact, time.time()
    monkeypatch.setattr(checksum, "is_intact", lambda *it: checked.append(it[0]) or is_intact(*it))
    for days in (0, 0, 7, 7):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86400)
        map_arrays(store, FIRST, dict[str, Row])
    assert checked == [FIRST, FIRST]


@pytest.mark.parametrize("place", ["folder", "bucket"])
def test_a_model_that_is_open_outlives_damage_to_its_files(
    place, trained, town, tmp_path, monkeypatch, request
):
    monkeypatch.setenv("VIEWCONE_CACHE", str(tmp_path / "cache"))
    files = "store/parts/segments/*"
    if place == "bucket":
        folder, files = trained.settings.store, "cache/*/segments+*"
        minio = request.getfixturevalue("minio_server")
        trained = Viewcone.embedded("s3://viewcone", **minio.environment)
        trained.run("store", "import", folder)
    store, photos = trained.store(), known(town / "test")[:1]
    [before] = ask(store, photos)
    [segment] = tmp_path.glob(files)
    overwrite(segment)
    assert before.landmark and ask(store, photos) == [before]
