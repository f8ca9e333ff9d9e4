"""Answers written out, as tables and sidecars. exiftool is the other program."""

import csv
import json
import os
import shutil

import pytest
from PIL import Image

from tests.inputs.saved_lists import zipped

BLANK = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    "<rdf:Description %s/></rdf:RDF></x:xmpmeta>"
)
OWN_KEYWORDS = {
    "iptc.jpg": ["-IPTC:Keywords=Åre", "-IPTC:Keywords=2019"],
    "flat.jpg": ["-Subject=holiday", "-IPTC:Keywords=holiday", "-IPTC:Keywords=snow"],
    "nested.jpg": ["-Subject=Oslo", "-HierarchicalSubject=Trips|Oslo"],
    "tags.jpg": ["-TagsList=People/Ann", "-HierarchicalSubject=People|Ann"],
    "rated.jpg": ["-HierarchicalSubject=Trips|Oslo"],
}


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


def tags_in_immich(exiftool, folder):
    """A sidecar's lists replace the photo's, and the first of three lists counts."""
    files = json.loads(exiftool("-json", "-struct", *sorted(folder.iterdir())))
    read = {file["FileName"]: file for file in files}
    found = {}
    for name in OWN_KEYWORDS:
        tags = read[name] | read.get(f"{name}.xmp", {})
        first = tags.get("TagsList") or tags.get("HierarchicalSubject") or tags["Keywords"]
        found[name] = {str(it) for it in first}, set(tags.get("Subject", []))
    return found


def test_a_photos_own_keywords_stay(trained, queries, exiftool):
    commands = []
    for name, keywords in OWN_KEYWORDS.items():
        commands += [*keywords, shutil.copy(queries / "known.jpg", queries / name), "-execute"]
    exiftool(*commands[:-1], "-common_args", "-overwrite_original")
    (queries / "rated.jpg.xmp").write_text(BLANK % 'xmlns:e="urn:any" e:Rating="4"')
    before = tags_in_immich(exiftool, queries)
    old = trained.json("recognize", queries, "--xmp")[0]["landmark"]
    trained.run("landmarks", "rename", old, "Hall")
    trained.run("recognize", queries, "--xmp")
    for name, (tags, flat) in tags_in_immich(exiftool, queries).items():
        assert tags == before[name][0] | {"Hall"}, name
        assert flat >= before[name][1] | {"Hall"} and old not in flat, name


def test_a_sidecar_that_lists_only_the_landmark_gets_the_photos_keywords(
    trained, queries, exiftool
):
    """Version 0.2.0 wrote such sidecars whatever the photo had."""
    [answer] = trained.json("recognize", photo := queries / "known.jpg", "--xmp")
    exiftool("-Subject=holiday", "-overwrite_original", photo)
    trained.run("recognize", photo, "--xmp")
    [tags] = json.loads(exiftool("-json", "-struct", f"{photo}.xmp"))
    assert tags["Subject"] == tags["HierarchicalSubject"] == ["holiday", answer["landmark"]]


@pytest.mark.parametrize("other", ["known.jpeg", "known.JPG"])
@pytest.mark.parametrize("shared", [False, True])
def test_two_photos_never_share_an_answer(trained, queries, other, shared):
    if (queries / other).exists():
        pytest.skip("the file system ignores case")
    (queries / "stranger.jpg").rename(queries / other)
    if shared:
        (queries / "known.xmp").write_text(BLANK % 'GPSImgDirection="90"')
    options = "--xmp-short", "--skip-done", "--no-context"
    [answer] = trained.json("recognize", queries / "known.jpg", *options)
    assert len(trained.json("recognize", queries, *options)) == 1
    assert not trained.json("recognize", queries, *options)
    named = [it.name for it in queries.glob("*.xmp") if answer["landmark"] in it.read_text()]
    assert named == ["known.jpg.xmp"]
    assert {it["heading"] for it in trained.json("inspect", queries)} == {90 if shared else None}


def test_a_sidecar_that_is_read_only_or_evicted_is_left_alone(trained, queries):
    (sidecar := queries / "known.xmp").write_text(BLANK % "")
    sidecar.chmod(0o444)
    assert "read-only" in trained.run("recognize", queries, "--xmp", status=1).stderr
    assert sidecar.read_text() == BLANK % ""
    sidecar.rename(queries / ".known.xmp.icloud")
    trained.run("recognize", queries, "--xmp", status=1)
    assert not list(queries.glob("*.xmp"))


def test_a_sidecar_keeps_its_other_names_and_its_mode(trained, queries, tmp_path):
    (sidecar := queries / "known.xmp").write_text(BLANK % "" + " " * 5000)
    sidecar.chmod(0o640)
    (tmp_path / "album.xmp").hardlink_to(sidecar)
    name = trained.json("recognize", queries, "--xmp")[0]["landmark"]
    assert name in (text := (tmp_path / "album.xmp").read_text()) and text.endswith(">")
    assert sidecar.stat().st_mode & 0o777 == 0o640 and len(list(queries.iterdir())) == 3


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_sidecar_keeps_its_owner_and_a_new_one_has_the_photos(trained, queries):
    shutil.copy(queries / "known.jpg", private := queries / "private.jpg")
    (sidecar := queries / "known.xmp").write_text(BLANK % "")
    for owner, path in enumerate([sidecar, private], 1001):
        os.chown(path, owner, owner)
        path.chmod(0o600)
    trained.run("recognize", queries, "--xmp")
    written = [(queries / name).stat() for name in ("known.xmp", "private.jpg.xmp")]
    owners = [(it.st_uid, it.st_gid, it.st_mode & 0o777) for it in written]
    assert owners == [(1001, 1001, 0o600), (1002, 1002, 0o600)]
