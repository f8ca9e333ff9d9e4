from dataclasses import dataclass
from itertools import count

import numpy as np
import pytest

from viewcone.shared import hashes
from viewcone.shared.errors import NewerFormatError
from viewcone.shared.index.rows import Rows
from viewcone.shared.index.segment import IndexedPhoto, Segment, build_segment
from viewcone.shared.store import checksum, keys
from viewcone.shared.store.arrays import load_arrays, save_arrays
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.parts import drop_photos
from viewcone.shared.store.store import Marker, Store


@dataclass(frozen=True)
class Inner:
    values: np.ndarray


@dataclass(frozen=True)
class Outer:
    inner: Inner
    empty: np.ndarray


def test_arrays_come_back_whatever_their_layout(store):
    transposed = np.arange(6, dtype=np.float16).reshape(2, 3).T
    save_arrays(store, "part", Outer(Inner(transposed), np.empty((0, 128), np.uint8)))
    loaded = load_arrays(store, "part", Outer)
    np.testing.assert_array_equal(loaded.inner.values, transposed, strict=True)
    assert loaded.empty.shape == (0, 128)


def test_rows_can_be_dropped_down_to_none(store):
    save_arrays(
        store, "rows", {photo: Inner(np.frombuffer(photo.encode() * 9, "u1")) for photo in "ab"}
    )
    assert drop_photos(store, "rows", {"a"})
    assert not drop_photos(store, "rows", {"a"})
    assert b"a" * 9 not in store.intact_bytes("rows")
    assert list(load_arrays(store, "rows", dict[str, Inner])) == ["b"]
    drop_photos(store, "rows", {"b"})
    assert load_arrays(store, "rows", dict[str, Inner]) == {}


def test_any_flipped_bit_or_cut_is_noticed(store):
    save_arrays(store, "part", Inner(np.arange(20)))
    store.save("record", Marker(id="x"))
    for key in ("part", "record"):
        data = store.intact_bytes(key)
        for position in range(len(data)):
            assert not checksum.is_intact(key, data[:position])
            for bit in range(8):
                flipped = bytearray(data)
                flipped[position] ^= 1 << bit
                assert not checksum.is_intact(key, bytes(flipped))


def test_a_damaged_original_is_kept_aside(store):
    photo = hashes.photo_id(b"whole")
    store.backend.put(keys.original(photo), b"who")
    with pytest.raises(LostObjectError):
        store.original(photo)
    assert not store.has(keys.original(photo))
    assert store.backend.get(keys.DAMAGED + photo).data == b"who"


def test_a_newer_store_is_refused_and_left_alone(store):
    present = store.intact_bytes(keys.MARKER)
    newer = checksum.checksummed(present.replace(b"format=%d" % checksum.FORMAT, b"format=99"))
    store.backend.put(keys.MARKER, newer)
    with pytest.raises(NewerFormatError, match=r"format 99.*upgrade Viewcone"):
        Store(store.backend)
    assert store.backend.get(keys.MARKER).data == newer


def test_a_part_that_is_rewritten_while_its_header_is_read_still_loses_the_photo(store):
    ids, key = [hashes.digest(number) for number in range(3)], keys.SEGMENTS + "0" * 32
    rows = Rows(
        np.zeros(999, "u2"),
        np.zeros(999, "u1"),
        np.zeros((999, 2), "u8"),
        np.zeros((999, 3), "u2"),
        np.ones(2),
    )
    save_arrays(store, key, build_segment(ids, dict.fromkeys(ids, IndexedPhoto(rows)), 1, 9))
    reads, get_range = count(), store.backend.get_range

    def overtaken(*arguments):
        if next(reads) == 2:
            drop_photos(store, key, {ids[0]})
        return get_range(*arguments)

    store.backend.get_range = overtaken
    assert drop_photos(store, key, {ids[1]})
    assert load_arrays(store, key, Segment).starts.tolist() == [0, 0, 0, 999]
