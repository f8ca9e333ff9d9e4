import os
from pathlib import Path, PurePosixPath

import pytest

from tests.inputs.saved_lists import zipped
from viewcone.shared.errors import BadInputError
from viewcone.shared.photos.folders import PhotoFile, find_labelled, find_photos
from viewcone.shared.photos.layout import is_junk, landmark_of

JPEG_START = b"\xff\xd8\xff\xe0"


def make(root, *names, content=JPEG_START):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def labels(root):
    photos = find_labelled([root]).photos
    return [(photo.path.relative_to(root).as_posix(), photo.landmark) for photo in photos]


def test_the_top_folder_names_the_landmark(tmp_path):
    expected = [
        ("Cafe\u0301/1.jpg", "Café"),
        ("Café/2.jpg", "Café"),
        ('St. Mary\'s "Old" Hall/2020/night/IMG.1.JPG', 'St. Mary\'s "Old" Hall'),
        ("台北101/照片.HEIC", "台北101"),
    ]
    make(tmp_path, *(path for path, _ in expected))
    assert labels(tmp_path) == expected


def test_unknown_holds_negatives_also_when_given_by_itself(tmp_path):
    make(tmp_path, "_unknown/street/1.jpg")
    expected = [PhotoFile(tmp_path / "_unknown/street/1.jpg")]
    assert find_labelled([tmp_path]).photos == expected
    assert find_labelled([tmp_path / "_unknown"]).photos == expected


def test_content_decides_and_broken_photos_are_kept(tmp_path):
    make(tmp_path, "Hall/download", "Hall/photo.txt")
    make(tmp_path, "Hall/empty.jpg", "Hall/notes.txt", content=b"")
    assert [path for path, _ in labels(tmp_path)] == [
        "Hall/download",
        "Hall/empty.jpg",
        "Hall/photo.txt",
    ]


def test_junk_is_passed_over_and_counted(tmp_path):
    make(
        tmp_path, "Hall/1.jpg", "Hall/._1.jpg", "Hall/@eaDir/1.jpg/THUMB.jpg", "__MACOSX/Hall/1.jpg"
    )
    make(tmp_path, ".DS_Store", "Hall/Thumbs.db", "Hall/1.xmp", "Hall/1.AAE", content=b"<?xml")
    make(tmp_path, "Hall/1.MOV", content=b"\0\0\0\x14ftypqt  ")
    make(tmp_path, "Hall/1.NEF", content=b"MM\0*")
    os.mkfifo(tmp_path / "Hall/pipe.jpg")
    found = find_labelled([tmp_path])
    sidecars = (tmp_path / "Hall/1.xmp",)
    assert found.photos == [PhotoFile(tmp_path / "Hall/1.jpg", "Hall", sidecars=sidecars)]
    assert (found.passed_over, found.problems) == (10, [])


@pytest.mark.parametrize(
    "copy",
    [
        "@Recently-Snapshot/GMT+01_2025/Hall/1.jpg",
        "Hall/@Transcode/1.jpg",
        "~snapshot/hourly.0/Hall/1.jpg",
        "Hall/Catalog Previews.lrdata/1/1.jpg",
        "Hall/CaptureOne/Cache/Thumbnails/1.jpg",
        "Hall/My.photoslibrary/resources/derivatives/masters/1.jpg",
        "Hall/iPhoto Library.photolibrary/Thumbnails/1.jpg",
    ],
)
def test_another_programs_copies_are_passed_over(tmp_path, copy):
    own = ["@home/1.jpg", "Hall/My.photoslibrary/originals/0/1.jpg", "Hall/resources/Cache/1.jpg"]
    make(tmp_path, copy, *own)
    assert [path for path, _ in labels(tmp_path)] == own
    assert is_junk(PurePosixPath(copy))


def test_a_library_that_is_given_by_itself_gives_its_originals(tmp_path):
    make(library := tmp_path / "My.photoslibrary", "originals/1.jpg", "resources/1.jpg")
    assert [it.path for it in find_photos([library]).photos] == [library / "originals/1.jpg"]


@pytest.mark.parametrize(
    ("product", "year", "bin_"),
    [
        ("Google Photos", "Photos from 2019", "Trash"),
        ("Google\xa0Fotos", "Fotos von 2019", "Papierkorb"),
    ],
)
def test_takeouts_albums_are_the_landmarks(tmp_path, product, year, bin_):
    names = [f"Takeout/{product}/{it}/1.jpg" for it in ("Expo 2019", "Hall", year, bin_)]
    make(top := tmp_path / "unpacked", *names)
    (archive := tmp_path / "takeout-001.zip").write_bytes(zipped(dict.fromkeys(names, b"")))
    for root in (archive, top, top / "Takeout", top / "Takeout" / product):
        found = find_labelled([root])
        assert [photo.landmark for photo in found.photos] == ["Expo 2019", "Hall"]
        assert found.passed_over == 2 and year in found.notes[0]
    assert len(find_labelled([archive], "Hall").photos) == 3


def test_names_like_takeouts_are_landmarks_elsewhere(tmp_path):
    names = ["Archive", "Google Campus", "Takeout", "Trash"]
    make(tmp_path, *(f"{name}/night/1.jpg" for name in names))
    assert [landmark for _, landmark in labels(tmp_path)] == names


def test_files_that_are_only_in_icloud_are_counted(tmp_path):
    make(tmp_path, "Hall/.1.jpg.icloud", "Hall/.hidden")
    assert find_labelled([tmp_path]).notes == ["iCloud has not downloaded 1 file."]


def test_a_hidden_folder_is_read_when_asked_for(tmp_path):
    make(tmp_path, ".cache/Hall/1.jpg")
    assert labels(tmp_path / ".cache") == [("Hall/1.jpg", "Hall")]


def test_link_loops_end_and_lend_no_photos_to_other_landmarks(tmp_path):
    root = tmp_path / "photos"
    make(tmp_path, "photos/Hall/1.jpg", "photos/Tower/2.jpg", "private/3.jpg")
    for name, target in (("here", "."), ("up", ".."), ("above", "../..")):
        (root / "Hall" / name).symlink_to(target)
    assert labels(root) == [("Hall/1.jpg", "Hall"), ("Tower/2.jpg", "Tower")]


def test_a_folder_linked_under_two_landmarks_is_found_under_both(tmp_path):
    make(tmp_path, "Hall/1.jpg")
    (tmp_path / "Tower").symlink_to("Hall")
    assert labels(tmp_path) == [("Hall/1.jpg", "Hall"), ("Tower/1.jpg", "Tower")]


def test_what_cannot_be_read_is_a_problem(tmp_path):
    (tmp_path / "gone.jpg").symlink_to("nowhere")
    (tmp_path / "self").symlink_to("self")
    found = find_photos([tmp_path, tmp_path / "missing", tmp_path / ("x" * 300)])
    assert [cause for _, cause in found.problems] == [
        "broken link",
        "too many levels of symbolic links",
        "no such file or folder",
        "file name too long",
    ]


@pytest.mark.skipif(os.geteuid() == 0, reason="root may read any folder")
def test_a_forbidden_folder_is_a_problem(tmp_path):
    (tmp_path / "Hall").mkdir(mode=0)
    problems = find_labelled([tmp_path]).problems
    (tmp_path / "Hall").chmod(0o700)
    assert problems == [(tmp_path / "Hall", "permission denied")]


def test_loose_photos_need_a_landmark(tmp_path):
    make(tmp_path, "1.jpg", "night/2.jpg")
    for path in (tmp_path, tmp_path / "1.jpg"):
        with pytest.raises(BadInputError, match=r"1\.jpg .*<landmark>/<photos>.*--landmark"):
            find_labelled([path])
    assert [photo.landmark for photo in find_labelled([tmp_path], " Hall").photos] == ["Hall"] * 2


def test_queries_keep_their_paths_as_given(tmp_path, monkeypatch):
    make(tmp_path, "roll/b.jpg", "roll/a/c.jpg", "notes.txt")
    monkeypatch.chdir(tmp_path)
    found = find_photos([Path("notes.txt"), Path("roll"), Path("roll/b.jpg")])
    assert [str(photo.path) for photo in found.photos] == [
        "notes.txt",
        "roll/a/c.jpg",
        "roll/b.jpg",
    ]


def test_the_rules_need_no_disk():
    assert is_junk(PurePosixPath("Hall/@eaDir/1.jpg"))
    assert is_junk(PurePosixPath("../1.jpg"))
    assert not is_junk(PurePosixPath("Hall/1.jpg"))
    assert landmark_of(PurePosixPath("Hall/night/1.jpg")) == "Hall"
    assert landmark_of(PurePosixPath("_unknown/1.jpg")) is None
