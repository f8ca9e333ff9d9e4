from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageOps
from PIL.ExifTags import IFD, Base

from viewcone.coordinator.actions.thumbnails import reduced
from viewcone.shared.errors import UnreadablePhotoError
from viewcone.shared.photos import formats
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.pixels import decode_colour, decode_grey

FORMATS = ["JPEG", "HEIF", "AVIF", "WEBP", "PNG", "TIFF"]
# How a camera's sensor holds an upright scene, for each EXIF orientation.
AS_STORED = {
    1: lambda pixels: pixels,
    2: np.fliplr,
    3: lambda pixels: np.rot90(pixels, 2),
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: np.rot90,
    7: lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    8: lambda pixels: np.rot90(pixels, -1),
}


def assert_shows(data, expected, longest_side=1000):
    for decode, mode in ((decode_grey, "L"), (decode_colour, "RGB")):
        pixels, wanted = decode(data, longest_side), np.asarray(expected.convert(mode))
        assert (pixels.dtype, pixels.shape) == (np.uint8, wanted.shape)
        assert np.abs(pixels.astype(int) - wanted).mean() < 7


@pytest.mark.parametrize("file_format", FORMATS)
@pytest.mark.parametrize("orientation", AS_STORED)
def test_every_orientation_is_applied_once(scene, saved, file_format, orientation):
    stored = Image.fromarray(AS_STORED[orientation](np.asarray(scene)))
    data = saved(stored, file_format, {Base.Orientation: orientation})
    header = read_header(data)
    assert (header.width, header.height) == scene.size
    assert_shows(data, scene)
    assert_shows(data, scene.resize((48, 32)), longest_side=48)
    assert_shows(data, scene.resize((24, 16)), longest_side=24)


@pytest.mark.parametrize("orientation", [0, 9, 300])
def test_an_orientation_outside_the_standard_is_ignored(scene, saved, orientation):
    assert_shows(saved(scene, tags={Base.Orientation: orientation}), scene)


@pytest.mark.parametrize(
    ("file_format", "mode", "options"),
    [
        ("JPEG", "RGB", {"progressive": True}),
        ("JPEG", "L", {}),
        ("JPEG", "CMYK", {}),
        ("HEIF", "L", {}),
        ("PNG", "P", {}),
        ("PNG", "1", {}),
        ("PNG", "LA", {}),
        ("TIFF", "P", {}),
        ("TIFF", "CMYK", {}),
        ("TIFF", "RGB", {"compression": "tiff_lzw"}),
        ("TIFF", "RGB", {"big_tiff": True}),
    ],
)
def test_colour_modes(scene, saved, file_format, mode, options):
    picture = scene.convert(mode)
    assert_shows(saved(picture, file_format, **options), picture)


def test_a_lab_tiff(scene, saved):
    assert_shows(saved(scene.convert("LAB"), "TIFF"), scene)


@pytest.mark.parametrize(
    ("file_format", "mode"),
    [*((name, "RGBA") for name in FORMATS[1:]), ("PNG", "LA"), ("PNG", "P")],
)
def test_what_is_transparent_shows_white(scene, saved, file_format, mode):
    picture = scene.convert("RGBA")
    picture.paste((0, 0, 0, 0), (0, 0, 48, 64))
    picture = picture.convert(mode)
    expected = Image.alpha_composite(
        Image.new("RGBA", scene.size, "white"), picture.convert("RGBA")
    )
    assert expected.getpixel((0, 0)) == (255, 255, 255, 255)
    assert_shows(saved(picture, file_format), expected)


@pytest.mark.parametrize(
    ("file_format", "dtype"), [("PNG", "<u2"), ("TIFF", "<u2"), ("TIFF", ">u2"), ("HEIF", "<u2")]
)
def test_16_bits_look_like_8(scene, saved, file_format, dtype):
    grey = scene.convert("L")
    deep = Image.fromarray((np.asarray(grey, np.uint16) * 257).astype(dtype))
    assert_shows(saved(deep, file_format), grey)


@pytest.mark.parametrize("dtype", [np.uint16, np.int32, np.float32])
def test_a_narrow_range_of_deep_values_is_stretched(scene, saved, dtype):
    grey = scene.convert("L")
    thermal = Image.fromarray(np.asarray(grey).astype(dtype) + 7000)
    assert_shows(saved(thermal, "TIFF"), ImageOps.autocontrast(grey))


def test_the_first_picture_of_an_mpo_is_used(scene, saved):
    assert_shows(saved(scene, "MPO", save_all=True, append_images=[scene.rotate(180)]), scene)


def test_a_gain_map_or_a_video_after_the_jpeg_is_ignored(scene, saved):
    gain_map = saved(Image.new("L", (24, 16)))
    assert_shows(saved(scene, xmp=b'<x hdrgm:Version="1.0"/>') + gain_map, scene)
    assert_shows(saved(scene) + b"\0\0\0\x18ftypmp42" + bytes(range(256)) * 40, scene)


JPEG_KINDS = [{}, {"progressive": True}, {"restart_marker_rows": 1}, {"optimize": True}]


@pytest.mark.parametrize("options", JPEG_KINDS)
@pytest.mark.parametrize("lost", [1, 2])
def test_a_jpeg_without_its_end_marker_is_whole(scene, saved, options, lost):
    for quality in range(60, 100, 3):
        data = saved(scene, quality=quality, **options)
        assert np.array_equal(decode_colour(data[:-lost], 48), decode_colour(data, 48))


@pytest.mark.parametrize(
    ("file_format", "options"),
    [*(("JPEG", kind) for kind in JPEG_KINDS), *((name, {}) for name in FORMATS[1:])],
)
@pytest.mark.parametrize("kept", [0.5, 0.9])
@pytest.mark.parametrize("longest_side", [24, 1000])
def test_a_file_cut_short_is_refused(saved, file_format, options, kept, longest_side):
    noise = np.random.default_rng(0).integers(0, 256, (128, 192, 3), dtype=np.uint8)
    data = saved(Image.fromarray(noise), file_format, **options)
    with pytest.raises(UnreadablePhotoError, match="cut short"):
        decode_grey(data[: int(len(data) * kept)], longest_side)


def test_a_progressive_jpeg_cut_between_two_scans_is_refused(scene, saved):
    data = saved(scene, progressive=True)
    scans = [at for at in range(len(data)) if data.startswith(b"\xff\xda", at)]
    for start in scans[1:]:
        with pytest.raises(UnreadablePhotoError, match="cut short"):
            decode_grey(data[:start], 1000)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (b"<html>", "not a JPEG"), (b"\0\0\0\x18ftypmp42\0\0\0\0", "not a JPEG")],
)
def test_other_files_are_named_errors(data, cause):
    with pytest.raises(UnreadablePhotoError, match=cause):
        decode_grey(data, 100)


def test_the_preview_in_a_raw_file_is_not_taken_for_the_photo(scene, saved):
    with pytest.raises(UnreadablePhotoError, match="raw file"):
        decode_grey(saved(scene, "TIFF", {Base.NewSubfileType: 1}), 100)


@pytest.mark.parametrize(
    ("size", "shape"), [((1, 1), (1, 1)), ((3000, 2), (1, 100)), ((803, 1201), (100, 67))]
)
@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "HEIF"])
def test_sizes(saved, file_format, size, shape):
    assert decode_grey(saved(Image.new("RGB", size), file_format), 100).shape == shape


def test_a_heic_with_a_preview_is_upright_at_any_size(scene, saved):
    stored = Image.fromarray(AS_STORED[6](np.asarray(scene.resize((384, 256)))))
    data = saved(stored, "HEIF", {Base.Orientation: 6}, thumbnails=[192])
    assert_shows(data, scene, longest_side=96)
    assert_shows(data, scene.resize((384, 256)))


def test_a_thumbnail_is_upright_and_carries_no_metadata(scene, saved):
    tags = {Base.Orientation: 6, Base.Artist: "secret", IFD.GPSInfo: {1: "N", 2: (1.0, 2.0, 3.0)}}
    small = reduced(saved(scene, tags=tags, comment=b"secret", xmp=b"secret"), 48)
    image = Image.open(BytesIO(small))
    assert (image.format, image.size) == ("JPEG", (32, 48))
    assert [segment for segment, _ in image.applist] == ["APP0"]
    assert b"secret" not in small


def test_a_new_format_needs_only_its_entry(monkeypatch):
    bmp = formats.PhotoFormat("BMP", rb"BM", ".bmp", "PIL.BmpImagePlugin:BmpImageFile")
    monkeypatch.setitem(formats.FORMATS, "BMP", bmp)
    Image.new("RGB", (40, 20), "red").save(file := BytesIO(), "BMP")
    assert decode_colour(file.getvalue(), 10).tolist() == [[[255, 0, 0]] * 10] * 5
    assert read_header(file.getvalue()).width == 40
