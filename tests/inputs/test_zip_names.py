import struct
import warnings
import zipfile
import zlib

import pytest

from tests.web.driving import speck
from viewcone.shared.errors import BadInputError
from viewcone.shared.photos.files import read_photo_file
from viewcone.shared.photos.folders import find_labelled


class Unmarked(zipfile.ZipInfo):
    """Its name is written as these bytes, with no word of their encoding."""

    def __init__(self, name, extra=b""):
        super().__init__(name.decode("cp437"))
        self.extra = extra

    def _encodeFilenameFlags(self):  # noqa: N802
        return self.filename.encode("cp437"), 0


def archive(path, *entries):
    with zipfile.ZipFile(path, "w") as file, warnings.catch_warnings(action="ignore"):
        for entry, content in entries:
            file.writestr(entry, content)
    return path


def labels(found):
    return sorted(photo.landmark for photo in found.photos)


@pytest.mark.parametrize("top", ["", "photos/"])
@pytest.mark.parametrize(
    ("encoding", "name"), [("gbk", "天坛"), ("cp850", "Børsen"), ("shift_jis", "表参道")]
)
def test_a_code_page_is_warned_of_and_can_be_given(tmp_path, top, encoding, name):
    entries = [(Unmarked(f"{top}{it}/1.jpg".encode(encoding)), b"") for it in ("Hall", name)]
    path = archive(tmp_path / "a.zip", *entries)
    guessed, given = find_labelled([path]), find_labelled([path], encoding=encoding)
    assert "cp437" in guessed.notes[0] and "--encoding" in guessed.notes[0]
    assert (labels(given), given.notes) == (sorted(["Hall", name]), [])
    assert [it.path for it in given.photos] == [it.path for it in guessed.photos]
    for wrong, cause in (("utf-8", "not utf-8 text"), ("klingon", "no encoding 'klingon'")):
        with pytest.raises(BadInputError, match=cause):
            find_labelled([path], encoding=wrong)


def test_a_name_in_utf_8_needs_no_option(tmp_path):
    def twice(plain, name, checked=None):
        field = struct.pack("<BI", 1, zlib.crc32(checked or plain)) + name.encode()
        return Unmarked(plain, b"UT\1\0\0" + struct.pack("<HH", 0x7075, len(field)) + field)

    entries = [
        twice(b"B\x9brsen/1.jpg", "Børsen/1.jpg"),
        twice(b"__/1.jpg", "天坛/1.jpg"),
        twice(b"__/1.jpg", "故宫/1.jpg"),
        twice(b"Renamed/1.jpg", "Old/1.jpg", checked=b"Old/1.jpg"),
        Unmarked("Café/1.jpg".encode()),
        "São Bento/1.jpg",
    ]
    found = find_labelled([archive(tmp_path / "a.zip", *((it, b"") for it in entries))])
    assert labels(found) == ["Børsen", "Café", "Renamed", "São Bento", "天坛", "故宫"]
    assert not found.notes


def test_entries_of_one_name_are_all_read(tmp_path):
    names = ["Hall/1.jpg", "Hall/1 (2).jpg", "Hall\\1.jpg", "Hall/1.jpg"]
    path = archive(tmp_path / "a.zip", *((name, bytes([at])) for at, name in enumerate(names)))
    read = {it.path.name: read_photo_file(it.path)[0] for it in find_labelled([path]).photos}
    assert read == {"1.jpg": 3, "1 (2).jpg": 1, "1 (3).jpg": 0, "1 (4).jpg": 2}


def test_a_sync_keeps_the_photos_whatever_encoding_it_is_given(viewcone, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    path = archive(folder / "a.zip", (Unmarked("天坛/1.jpg".encode("gbk")), speck()))
    assert "cp437" in viewcone.run("ingest", path, "--dry-run").stderr
    viewcone.run("ingest", "--sync", path, "--encoding", "gbk")
    for synced in (path, folder):
        viewcone.run("ingest", "--sync", synced, "--force")
    assert [(it["name"], it["photos"]) for it in viewcone.json("landmarks")] == [("天坛", 1)]
