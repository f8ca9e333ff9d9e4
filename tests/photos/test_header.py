import struct
import zlib
from datetime import datetime

import pytest
from PIL import Image, ImageFile
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational

from viewcone.shared.photos.declination import declination
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.pixels import decode_grey
from viewcone.shared.photos.tags import Tags

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL")

FORMATS = ["JPEG", "HEIF", "AVIF", "WEBP", "PNG", "TIFF"]
UNKNOWN = IFDRational(0, 0)
SEATTLE = {1: "N", 2: (47.0, 36.0, 0.0), 3: "W", 4: (122.0, 18.0, 0.0)}


@pytest.fixture
def header_of(scene, saved):
    def read(gps, date=None):
        details = {IFD.Exif: {Base.DateTimeOriginal: date}} if date else {}
        return read_header(saved(scene, tags={IFD.GPSInfo: gps, **details}))

    return read


def text_gps_exif(texts):
    """EXIF whose GPS tags are all of type ASCII, which Pillow would not write."""
    entries, values = b"", b""
    for tag, text in texts.items():
        value = text.encode() + b"\0"
        offset = struct.pack("<I", 32 + 12 * len(texts) + len(values))
        entries += struct.pack("<HHI4s", tag, 2, len(value), value if len(value) <= 4 else offset)
        values += value
    main = b"II*\0" + struct.pack("<IHHHIII", 8, 1, IFD.GPSInfo, 4, 1, 26, 0)
    return b"Exif\0\0" + main + struct.pack("<H", len(texts)) + entries + bytes(4) + values


def png_chunk(kind, content):
    return struct.pack(">I", len(content)) + kind + content + zlib.crc32(kind + content).to_bytes(4)


@pytest.mark.parametrize("file_format", FORMATS)
def test_tags_are_read_without_decoding(scene, saved, file_format, monkeypatch):
    tags = {
        Base.Make: "Apple",
        Base.Model: "iPhone 15",
        IFD.Exif: {Base.DateTimeOriginal: "2024:05:17 12:30:00"},
        IFD.GPSInfo: {**SEATTLE, 16: "T", 17: 12.25, GPS.GPSHPositioningError: 4.5},
    }
    data = saved(scene, file_format, tags)
    monkeypatch.setattr(ImageFile.ImageFile, "load", lambda _: pytest.fail("decoded"))
    header = read_header(data)
    assert header.tags == Tags(latitude=47.6, longitude=-122.3, accuracy_m=4.5, heading=12.25)
    assert header.taken_at == datetime(2024, 5, 17, 12, 30)
    assert header.camera == "Apple iPhone 15"


@pytest.mark.parametrize(
    ("gps", "position"),
    [
        ({1: "S", 2: (33.0, 51.0, 36.0), 3: "W", 4: (70.0, 30.0, 0.0)}, (-33.86, -70.5)),
        ({1: "south", 2: (0.0, 30.0, 0.0), 3: "E", 4: (36.0, 0.0, 0.0)}, (-0.5, 36)),
        ({1: "N", 2: (48.0, 53.4, UNKNOWN), 3: "E", 4: (21.0, 3.0, UNKNOWN)}, (48.89, 21.05)),
        ({1: "N", 2: (51.0, 28.5, 0.0), 3: "W", 4: (0.0, 0.0, 0.0)}, (51.475, 0)),
        ({1: "N", 2: 51.5, 3: "E", 4: 7.25}, (51.5, 7.25)),
        ({1: "N", 2: (0.0, 0.0, 0.0), 3: "E", 4: (0.0, 0.0, 0.0), 31: 5.0}, None),
        ({2: (UNKNOWN,) * 3, 4: (UNKNOWN,) * 3}, None),
        ({0: b"\2\2\0\0"}, None),
        ({}, None),
        ({1: "N", 2: (51.0, 0.0, 0.0)}, None),
        ({**SEATTLE, 2: (91.0, 0.0, 0.0)}, None),
    ],
)
def test_positions(header_of, gps, position):
    tags = header_of(gps).tags
    assert tags.position == (pytest.approx(position) if position else None)
    assert tags.accuracy_m is None


@pytest.mark.parametrize(
    "text",
    [
        "52.51",
        "52,510000",
        "52/1,30/1,3600/100",
        "52 deg 30' 36\"",
        "52,30,36",
        "52,000,30,000,36,000",
    ],
)
def test_coordinates_as_text(scene, saved, text):
    header = read_header(saved(scene, exif=text_gps_exif({1: "S", 2: text, 3: "E", 4: text})))
    assert header.tags.position == pytest.approx((-52.51, 52.51))


@pytest.mark.parametrize(
    ("recorded", "heading"), [(0.0, 0), (12.75, 12.75), (360.0, 0), (400.0, 40), (UNKNOWN, None)]
)
@pytest.mark.parametrize("north", [{16: "T"}, {}])
def test_a_heading_is_true_unless_marked_magnetic(header_of, recorded, heading, north):
    assert header_of({**SEATTLE, **north, 17: recorded}).tags.heading == heading


@pytest.mark.parametrize(
    "date",
    [None, "0000:00:00 00:00:00", "1970:01:01 00:00:00", "2022-06-01", "2099:01:01 00:00:00"],
)
def test_a_magnetic_heading_is_turned_whatever_the_date(header_of, date):
    header = header_of({**SEATTLE, 16: "M", 17: 350.0}, date)
    assert (header.heading, header.heading_ref) == (350, "M")
    assert 3 < header.tags.heading < 10  # in Seattle the needle points 14° to 19° east


def test_declination_follows_the_date():
    assert declination(47.6, -122.3, datetime(2011, 1, 1)) > declination(47.6, -122.3, None) + 1


def test_a_magnetic_heading_without_a_position_stays_as_recorded(header_of):
    assert header_of({16: "M", 17: 7.0}).tags == Tags(heading=7)


@pytest.mark.parametrize("file_format", FORMATS[:-1])
@pytest.mark.parametrize("damage", [(b"MM\0*", b"XX\0*"), (b"MM\0*\0\0\0\x08", b"MM\0*\x7f\0\0\0")])
def test_broken_exif_costs_only_the_tags(scene, saved, file_format, damage):
    data = saved(scene, file_format, {IFD.GPSInfo: SEATTLE})
    assert damage[0] in data
    broken = data.replace(*damage)
    assert read_header(broken).tags == Tags()
    assert (decode_grey(broken, 96) == decode_grey(data, 96)).all()


@pytest.mark.parametrize("pointer", [3, 2**31 - 1])
def test_a_tiff_with_a_stray_gps_pointer_keeps_its_picture(scene, saved, pointer):
    data = saved(scene, "TIFF", {IFD.GPSInfo: SEATTLE})
    start = data.index(struct.pack("<HHI", IFD.GPSInfo, 4, 1)) + 8
    broken = data[:start] + struct.pack("<I", pointer) + data[start + 4 :]
    assert read_header(broken).tags == Tags()
    assert (decode_grey(broken, 96) == decode_grey(data, 96)).all()


def test_a_broken_colour_profile_costs_nothing(scene, saved):
    data = saved(scene, tags={IFD.GPSInfo: SEATTLE})
    broken = data[:2] + b"\xff\xe2\0\x0eICC_PROFILE\0" + data[2:]
    assert read_header(broken) == read_header(data)


def test_a_png_with_bad_text_and_exif_after_its_pixels(scene, saved):
    exif = Image.Exif()
    exif.update({Base.Orientation: 6, IFD.GPSInfo: SEATTLE})
    plain = saved(scene, "PNG")
    too_long = png_chunk(b"zTXt", b"Comment\0\0" + zlib.compress(bytes(2**21)))
    bad_checksum = png_chunk(b"tEXt", b"Title\0Hall")[:-4] + bytes(4)
    data = plain[:33] + too_long + bad_checksum + plain[33:-12]
    data += png_chunk(b"eXIf", exif.tobytes()[6:]) + plain[-12:]
    assert read_header(data).tags.position == (47.6, -122.3)
    assert decode_grey(data, 96).shape == (96, 64)
