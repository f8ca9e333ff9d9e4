"""Tags beside and within photos, and answers written out. exiftool is the other program."""

import csv
import json
import os
import shutil
import subprocess

import pytest
from PIL import Image

from tests.inputs.saved_lists import zipped
from viewcone.coordinator.inputs.photo_table import read_photo_table
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.sidecars import SidecarNames


@pytest.fixture
def exiftool():
    if not shutil.which("exiftool"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("exiftool is not installed")
    return lambda *arguments, **options: subprocess.check_output(
        ["exiftool", *arguments], **options
    )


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


@pytest.fixture
def queries(town, tmp_path):
    """A photo of a landmark and a stranger, both with no tags."""
    (folder := tmp_path / "queries").mkdir()
    known = min(it for it in (town / "test").glob("*/*") if it.parent.name != "_unknown")
    for name, path in (("known", known), ("stranger", town / "test/_unknown/00.jpg")):
        Image.open(path).save(folder / f"{name}.jpg", quality=95)
    return folder


def test_sidecars_are_read_back_and_keep_what_they_held(trained, queries, exiftool):
    def read(path):
        [tags] = json.loads(exiftool("-json", "-struct", "-n", "-XMP:all", "-Warning", path))
        return tags

    def recognize(*options, **expected):
        return trained.json("recognize", queries, "--xmp", *options, **expected)

    photos = {path: path.read_bytes() for path in queries.iterdir()}
    exiftool(
        "-Subject=holiday", "-Rating=4", "-LocationShownCity=Oslo", "-o", queries / "known.xmp"
    )
    name = recognize()[0]["landmark"]
    trained.run("landmarks", "rename", name, new := 'Tom & <Jerry> "Å"')
    answer = recognize()[0]
    tags = read(queries / "known.xmp")
    assert tags["Subject"] == tags["HierarchicalSubject"] == ["holiday", new]
    theirs, ours = tags["LocationShown"]
    assert (tags["Rating"], theirs, ours["LocationName"]) == (4, {"City": "Oslo"}, new)
    assert ours["GPSLatitude"] == pytest.approx(answer["candidates"][0]["latitude"])
    assert not {"GPSLatitude", "Warning"} & tags.keys() and len(list(queries.iterdir())) == 3
    assert [each["latitude"] for each in trained.json("inspect", queries)] == [None, None]

    assert [each["landmark"] for each in recognize("--skip-done")] == [None]
    assert recognize("--skip-done") == []
    (queries / "known.xmp").unlink()
    recognize("--skip-done")
    assert read(queries / "known.jpg.xmp")["Subject"] == [new]
    (queries / "known.jpg.xmp").write_text("notes")
    recognize(status=1)
    assert (queries / "known.jpg.xmp").read_text() == "notes"
    trained.run("recognize", "--csv", *photos, status=2)
    assert photos == {path: path.read_bytes() for path in photos}


def test_a_table_brings_positions_and_the_answers_can_be_ingested(trained, queries, tmp_path):
    (tmp_path / "scans.zip").write_bytes(
        zipped({it.name: it.read_bytes() for it in queries.iterdir()})
    )
    (tmp_path / "far.csv").write_text("file,lat,lon\nscans.zip/known.jpg,10,10\n")
    outputs = "--csv", "out/answers.csv", "--geojson", "out/answers.geojson"
    known, _ = trained.json("recognize", "scans.zip", *outputs, cwd=tmp_path)
    [far] = trained.json("recognize", tmp_path / "far.csv")
    assert (known["context_report"]["effect"], far["context_report"]["effect"]) == (
        "not used",
        "nothing nearby",
    )

    place = [known["candidates"][0][it] for it in ("longitude", "latitude")]
    named, unknown = json.loads((tmp_path / "out/answers.geojson").read_bytes())["features"]
    assert (named["geometry"]["coordinates"], unknown["geometry"]) == (place, None)
    table = tmp_path / "out/answers.csv"
    row = next(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert [float(row["landmark_longitude"]), float(row["landmark_latitude"])] == place

    table.write_bytes(table.read_bytes().replace(known["landmark"].encode(), b"Corrected", 1))
    [report] = trained.json("ingest", table)
    assert report["added"] == 1 and "looks like" not in str(report["notes"])
    assert trained.json("photos", "--landmark", "Corrected")[0]["latitude"] is None


def test_translated_answers_are_ingested_under_their_own_landmark(trained, queries, tmp_path):
    name = trained.json("recognize", queries)[0]["landmark"]
    trained.run("landmarks", "describe", name, "name:fr=La Mairie")
    before = {it["name"]: it["photos"] for it in trained.json("landmarks")}
    trained.run("recognize", queries, "--language", "fr", "--csv", table := tmp_path / "fr.csv")
    assert "La Mairie" in table.read_text("utf-8-sig")
    trained.run("ingest", table)
    after = trained.json("landmarks")
    assert {it["name"]: it["photos"] for it in after} == before | {name: before[name] + 1}
    assert not any(it["own_id"] for it in after)
