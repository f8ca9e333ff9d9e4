"""Tags beside and within photos. exiftool is the other program."""

import pytest
from PIL import Image

from viewcone.coordinator.inputs.photo_table import read_photo_table
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.sidecars import SidecarNames


def with_xmp(path, properties, inner=""):
    packet = (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:e="urn:any" '
        'xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f"<r:Description {properties}>{inner}</r:Description></r:RDF></x:xmpmeta>"
    )
    Image.new("L", (8, 8)).save(path, xmp=packet.encode())
    return read_header(path.read_bytes())


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ('e:GPSLatitude="33,30,0S" e:GPSLongitude="70,15.0W"', (-33.5, -70.25, None)),
        ('e:GpsLatitude="-33.5" e:GpsLongtitude="+70.25"', (-33.5, 70.25, None)),
        ('e:GPSImgDirection="491/2" e:GimbalYawDegree="10"', (None, None, 245.5)),
        ('e:GimbalYawDegree="-112.5" e:FlightYawDegree="3"', (None, None, 247.5)),
        ('e:GimbalYawDegree="+0.00" e:FlightYawDegree="3"', (None, None, 3)),
        ('e:GimbalYawDegree="40" e:GimbalPitchDegree="-90"', (None, None, None)),
        ('e:GPSLatitude="95,0N" e:GPSLongitude="1,0E" e:Yaw="nan"', (None, None, None)),
        ("broken", (None, None, None)),
    ],
)
def test_xmp_in_a_photo(tmp_path, properties, expected):
    header = with_xmp(tmp_path / "1.jpg", properties)
    assert (header.latitude, header.longitude, header.heading) == expected


@pytest.mark.parametrize(
    ("photo", "sidecar"),
    [
        ("a.jpg", "a.XMP"),
        ("a.JPG", "a.JPG.xmp"),
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.jpg.supplemental-me.json"),
        ("a(1).jpg", "a.jpg.supplemental-metadata(1).json"),
        ("a-edited.jpg", "a.jpg.supplemental-metadata.json"),
        ("a-modifie\u0301.jpg", "a.jpg.supplemental-metadata.json"),
        ("a-ha editado.jpg", "a.jpg.supplemental-metadata.json"),
        ("a-編集済み(1).jpg", "a.HEIC.supplemental-metadata(1).json"),
        ("e\u0301.jpg", "é.jpg.json"),
        ("x" * 60 + ".jpg", "x" * 46 + ".json"),
    ],
)
def test_a_sidecar_belongs_to_its_photo_alone(photo, sidecar):
    names = SidecarNames([photo, sidecar, "metadata.json"])
    assert names.of(photo) == [sidecar] and names.of("a(2).jpg") == names.of("b.jpg") == []


def test_what_exiftool_writes_is_read(viewcone, tmp_path, exiftool):
    (folder := tmp_path / "Hall").mkdir()
    for shade, name in enumerate(["1.jpg", "2.png", "3.webp", "4.tif", "5.jpg"]):
        Image.new("L", (40, 40), 40 * shade).save(folder / name)
    position = ["-xmp:GPSLatitude=-36.8485", "-xmp:GPSLongitude=174.7633"]
    tags = [*position, "-xmp:GPSImgDirection=100", "-xmp:GPSImgDirectionRef=M"]
    credit = ["-EXIF:Artist=Åsa", "-EXIF:Copyright=CC0", "-overwrite_original"]
    exiftool(*tags, *credit, "1.jpg", "2.png", "3.webp", "4.tif", cwd=folder)
    exiftool(*tags, "-Creator=Åsa", "-Rights=CC0", "-o", "5.xmp", cwd=folder)
    viewcone.run("ingest", folder, "--landmark", "Hall")
    viewcone.run("photos", "credit", folder / "5.jpg", "--licence", "CC BY")
    viewcone.run("ingest", folder, "--landmark", "Hall")
    photos = viewcone.json("photos")
    assert [it["licence"] for it in photos] == [*["CC0"] * 4, "CC BY"]
    for photo in photos:
        read = [photo[it] for it in ("latitude", "longitude", "heading")]
        assert read == pytest.approx([-36.8485, 174.7633, 120.2], rel=5e-4)
        assert photo["author"] == "Åsa"


@pytest.mark.parametrize(
    "options", [[], ["-n"], ["-G"], ["-e"], ["-e", "-n", "-GPSL*ude", "-GPSImgDirection"]]
)
def test_any_table_from_exiftool_says_what_the_photo_does(tmp_path, exiftool, options):
    exif = Image.Exif()
    exif[0x8825] = {1: "S", 2: (36, 50, 55), 3: "E", 4: (174, 45, 48), 16: "M", 17: 100.0}
    Image.new("L", (40, 40)).save(tmp_path / "1.jpg", exif=exif)
    (tmp_path / "all.csv").write_bytes(exiftool("-csv", *options, "1.jpg", cwd=tmp_path))
    [given] = read_photo_table(tmp_path / "all.csv", "Hall").photos
    own = read_header((tmp_path / "1.jpg").read_bytes()).tags
    assert given.tags.model_dump() == pytest.approx(own.model_dump())
