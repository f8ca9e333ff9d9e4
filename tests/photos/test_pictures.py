import random

import pytest
from PIL import ImageOps

from viewcone.shared.photos.pictures import picture_id

KINDS = {
    "1.jpg": ("JPEG", {}),
    "2.jpg": ("JPEG", {"progressive": True}),
    "3.png": ("PNG", {}),
    "4.webp": ("WEBP", {}),
    "5.webp": ("WEBP", {"lossless": True}),
    "6.tif": ("TIFF", {}),
    "7.tif": ("TIFF", {"compression": "tiff_lzw", "strip_size": 2000}),
    "8.heic": ("HEIF", {}),
    "9.avif": ("AVIF", {}),
}


@pytest.fixture(scope="module")
def files(scene, saved):
    return {name: saved(scene, kind, **options) for name, (kind, options) in KINDS.items()}


def test_no_change_of_metadata_changes_a_pictures_id(files, tmp_path, exiftool):
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    tags = ["-Rating=3", "-GPSLatitude=10", "-Artist=Ann", "-Keywords=trip", "-Orientation#=6"]
    seen = set(files.values())
    for change in (tags, ["-xmp:all="]):
        exiftool("-overwrite_original", *change, tmp_path)
        for name, data in files.items():
            changed = (tmp_path / name).read_bytes()
            assert changed not in seen and picture_id(changed) == picture_id(data), name
            seen.add(changed)


@pytest.mark.parametrize("name", [*KINDS, "big.tif"])
def test_another_picture_has_another_id(scene, saved, name):
    kind, options = KINDS.get(name, ("TIFF", {"big_tiff": True}))
    both = [saved(picture, kind, **options) for picture in (scene, ImageOps.flip(scene))]
    assert len(set(map(picture_id, both))) == 2


def test_a_big_tiff_is_known_by_its_strips(scene, saved):
    plain, tagged = (saved(scene, "TIFF", it, big_tiff=True) for it in (None, {315: "Ann Smith"}))
    assert plain != tagged and picture_id(plain) == picture_id(tagged)


def test_a_damaged_file_has_an_id_too(files):
    generator = random.Random(1)
    for data in files.values():
        for _ in range(300):
            damaged = bytearray(data[: generator.choice([None, generator.randrange(1, 600)])])
            for _ in range(4):
                at = generator.randrange(min(len(damaged), 500))
                damaged[at] = generator.choice([0, 1, 255, generator.randrange(256)])
            assert len(picture_id(bytes(damaged))) == 32
