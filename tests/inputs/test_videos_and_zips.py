import re
import resource
import shutil
import struct
import tracemalloc
from contextlib import suppress

import cv2
import numpy as np
import pytest

from tests.api.serving import Served
from tests.inputs.saved_lists import zipped
from tests.web.driving import speck
from viewcone.coordinator.demo.architecture import invent_architecture
from viewcone.coordinator.demo.camera import GOLDEN_RATIO, place_camera
from viewcone.coordinator.demo.render import render_view
from viewcone.coordinator.demo.solids import build_faces
from viewcone.coordinator.demo.town import plan_town
from viewcone.shared.errors import UnreadablePhotoError
from viewcone.shared.photos import limits
from viewcone.shared.photos.files import read_photo_file
from viewcone.shared.photos.folders import find_labelled
from viewcone.shared.photos.video import distinct_frames
from viewcone.shared.photos.video_header import video_tags

SIZE, FPS, STEPS = (400, 300), 6, 18


def write_video(path, pictures, codec="mp4v"):
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), FPS, SIZE)
    for picture in pictures:
        writer.write(picture)
    writer.release()
    return path


@pytest.fixture(scope="module")
def walk():
    """A synthetic walk round the town's first building. Every other picture is shaken."""
    seed = plan_town(1)[0].design
    spec, faces, pictures = invent_architecture(seed), build_faces(seed), []
    for share in np.linspace(-0.49, 0.49, STEPS):
        camera = place_camera(np.random.default_rng(1), spec, share / GOLDEN_RATIO, SIZE)
        picture = render_view(np.random.default_rng(1), spec, faces, camera)[..., ::-1].copy()
        pictures += [cv2.blur(picture, (11, 1)), picture]
    return pictures


def test_a_walk_round_a_building_trains_a_model_that_names_it(viewcone, walk, town, tmp_path):
    name = plan_town(1)[0].name
    folder = shutil.copytree(town / "train", tmp_path / "photos")
    shutil.rmtree(folder / name)
    video = write_video(folder / name / "walk.mp4", walk)
    viewcone.run("ingest", folder)
    frames = len(viewcone.json("photos", "--landmark", name))
    assert 3 <= frames < STEPS
    viewcone.run("train", "--no-deep")
    stills = viewcone.json("recognize", town / "train" / name, "--no-context")
    assert [answer["landmark"] for answer in stills] == [name] * 5

    assert viewcone.json("ingest", "--sync", folder)[0]["job"] is None
    video = video.rename(video.with_name("round.mp4"))
    assert viewcone.json("ingest", "--sync", folder)[0]["moved"] == frames
    assert len(viewcone.json("photos", "erase", video)[0]["erased"]) == frames


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mov", "mp4v"), ("a.avi", "MJPG"), ("a.mkv", "mp4v")]
)
def test_only_sharp_and_distinct_frames_are_taken(walk, tmp_path, name, codec):
    blank = [np.zeros_like(walk[0])] * 6
    there_and_back = [*walk[:2] * 5, *blank, *walk[-2:] * 3, *[walk[STEPS]] * 6, *walk[:2] * 3]
    frames = distinct_frames(write_video(tmp_path / name, there_and_back, codec))
    taken = [there_and_back[round(frame.seconds * FPS)] for frame in frames]
    assert sorted(map(id, taken)) == sorted(map(id, [walk[1], walk[-1]]))


def test_an_uploaded_video_gives_its_frames_but_a_live_photos_does_not(viewcone, walk, tmp_path):
    video = write_video(tmp_path / "walk.mp4", walk[:8]).read_bytes()
    named = {"Hall/walk.mp4": video, "Mill/still.jpg": speck(), "Mill/still.mp4": video}
    with Served(viewcone, tmp_path) as server:
        job = server.admin.run("/v1/photos", files=[("photos", it) for it in named.items()])
        frames = server.admin.call("GET", "/v1/photos?landmark=Hall")["items"]
    assert (job["result"]["added"], job["result"]["passed_over"]) == (len(frames) + 1, 1)
    assert frames[0]["photo"].startswith("Hall/walk.mp4/walk at ")


def test_a_playlist_is_not_followed_and_damage_is_named(walk, tmp_path):
    video = write_video(tmp_path / "real.mp4", walk[:6]).read_bytes()
    for content in (b"ffconcat version 1.0\nfile real.mp4\n", video[: len(video) // 2], b""):
        (tmp_path / "other.mp4").write_bytes(content)
        with pytest.raises(UnreadablePhotoError, match="shows nothing, or is damaged"):
            distinct_frames(tmp_path / "other.mp4")


def box(kind, content):
    return struct.pack(">I4s", 8 + len(content), kind) + content


def with_boxes(video, boxes):
    """OpenCV writes the movie box last, so it can grow."""
    data = video.read_bytes()
    start = data.rindex(b"moov") - 4
    video.write_bytes(data[:start] + box(b"moov", data[start + 8 :] + boxes))
    return video


ISO_6709 = b"-33.4375-070.6250+520.000/"
LOCI = b"\0\0\0\0\x15\xc7Plaza\0\0" + struct.pack(">iii", -4628480, -2191360, 0)
XMP = (
    b'<x:xmpmeta xmlns:x="x"><RDF xmlns="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<Description xmlns:e="e" e:GPSLatitude="33,26.25S" e:GPSLongitude="70,37.5W"/>'
    b"</RDF></x:xmpmeta>"
)


@pytest.mark.parametrize(
    ("boxes", "position"),
    [
        (box(b"udta", box(b"\xa9xyz", b"\0\x1a\x15\xc7" + ISO_6709)), (-33.4375, -70.625)),
        (box(b"meta", box(b"ilst", box(b"data", bytes(8) + ISO_6709))), (-33.4375, -70.625)),
        (box(b"udta", box(b"loci", LOCI)), (-33.4375, -70.625)),
        (box(b"udta", box(b"XMP_", XMP)), (-33.4375, -70.625)),
        (box(b"udta", box(b"\xa9xyz", b"+00.0000+000.0000/")), None),
        (box(b"udta", box(b"\xa9xyz", b"+95.0000+010.0000/")), None),
        (b"\0\0\0\1udta", None),
    ],
    ids=["Android", "Apple", "3GPP", "XMP", "no fix", "impossible", "cut short"],
)
def test_a_video_says_where_it_was_taken(walk, tmp_path, boxes, position):
    video = with_boxes(write_video(tmp_path / "a.mp4", walk[:1]), boxes)
    assert video_tags(video).position == position


def test_frames_get_their_videos_position_and_keep_their_ids(viewcone, walk, tmp_path):
    video = write_video(tmp_path / "photos/Hall/a.mov", walk[:2])
    viewcone.run("ingest", tmp_path / "photos")
    [before] = viewcone.json("photos")
    with_boxes(video, box(b"udta", box(b"\xa9xyz", b"\0\x1a\x15\xc7" + ISO_6709)))
    viewcone.run("ingest", tmp_path / "photos")
    [after] = viewcone.json("photos")
    assert (after["id"], after["latitude"], after["longitude"]) == (before["id"], -33.4375, -70.625)


@pytest.mark.parametrize(
    ("name", "seconds", "is_taken"),
    [
        ("IMG_1.MOV", 3, False),
        ("IMG_1_HEVC.MOV", 3, False),
        ("img_1.HEIC.mp4", 3, False),
        ("IMG_1.mp4", 6, True),
        ("IMG_1.mkv", 1, True),
        ("IMG_12.mov", 1, True),
    ],
)
def test_only_a_moment_by_a_photos_name_is_a_live_photo(walk, tmp_path, name, seconds, is_taken):
    video = write_video(tmp_path / "Hall" / name, walk[:1] * FPS * seconds)
    (tmp_path / "Hall/IMG_1.HEIC").touch()
    assert (video in [it.path for it in find_labelled([tmp_path], videos=True).photos]) == is_taken


def lasting(data, seconds):
    at = data.index(b"\x44\x89\x88") + 3  # Matroska's duration
    return data[:at] + struct.pack(">d", 1000 * seconds) + data[at + 8 :]


@pytest.mark.parametrize("start_s", [600, 3600])
def test_an_mkv_is_as_long_as_it_plays_wherever_its_clock_starts(walk, tmp_path, start_s):
    video = write_video(tmp_path / "a.mkv", [walk[1]] * 4 + [walk[-1]] * 4)
    data, frames = video.read_bytes(), [it.jpeg for it in distinct_frames(video)]

    def later(cluster):  # the checksum gives up its room to a longer time
        time_ms = 1000 * start_s + int.from_bytes(cluster[3])
        return (
            cluster[1]
            + b"\xe7"
            + bytes([cluster[2][0] + 6])
            + time_ms.to_bytes(len(cluster[3]) + 6)
        )

    clusters = rb"(?s)(\x1fC\xb6u.{2,3})\xbf\x84....\xe7(\x81|\x82)((?<=\x81).|..)"
    video.write_bytes(lasting(re.sub(clusters, later, data), start_s + 8 / FPS))
    assert len(frames) == 2 and [it.jpeg for it in distinct_frames(video)] == frames
    video.write_bytes(lasting(data, 3600))
    with pytest.raises(UnreadablePhotoError, match="30 minutes"):
        distinct_frames(video)


def found_in(path, files):
    path.write_bytes(zipped(files))
    return find_labelled([path], videos=True)


@pytest.mark.parametrize("top", ["", "photos/", "../", "/", "photos\\"])
def test_a_zip_is_read_as_its_folder(tmp_path, walk, top):
    video = write_video(tmp_path / "walk.mp4", walk[:4]).read_bytes()
    files = {"Café/1.jpg": b"one", "Café/1.xmp": b"", "Café/1.mov": video, "Hall/a/2.mp4": video}
    files = {top + name: data for name, data in files.items()} | {"__MACOSX/._1.jpg": b""}
    photo, film = found_in(tmp_path / "a.zip", files).photos
    assert (photo.landmark, film.landmark, photo.sidecars[0].name) == ("Café", "Hall", "1.xmp")
    assert read_photo_file(photo.path) == b"one" and len(distinct_frames(film.path)) == 1


def test_a_zip_of_one_landmark_keeps_its_name(tmp_path):
    assert found_in(tmp_path / "a.zip", {"Hall/1.jpg": b""}).photos[0].landmark == "Hall"


def test_a_zip_that_is_damaged_or_past_the_limit_says_so(tmp_path, monkeypatch):
    whole = zipped({"Hall/1.jpg": bytes(10**6)})
    (tmp_path / "cut.zip").write_bytes(whole[:-30])
    assert "cut short" in find_labelled([tmp_path / "cut.zip"]).problems[0][1]
    (tmp_path / "bad.zip").write_bytes(whole[:60] + b"damage" + whole[66:])
    with pytest.raises(UnreadablePhotoError, match="damaged"):
        read_photo_file(tmp_path / "bad.zip/Hall/1.jpg")
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    [(_, cause)] = found_in(tmp_path / "a.zip", {"Hall/1.jpg": bytes(10**6)}).problems
    assert "unpacks to over its limit" in cause


def test_a_zip_32_000_folders_deep_is_refused_within_a_gigabyte(viewcone, tmp_path):
    (path := tmp_path / "deep.zip").write_bytes(zipped({"a/" * 32_000 + "1.jpg": b""}))

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    done = viewcone.run("ingest", path, "--dry-run", status=1, preexec_fn=cap)
    assert "limit of 32 folders within each other" in done.stderr


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("MAX_ZIP_ENTRIES", "50 files"),
        ("MAX_ZIP_FOLDERS", "50 folders"),
        ("MAX_ZIP_PATH", "50 characters in a path"),
        ("MAX_ZIP_LISTING_BYTES", "for its list of files"),
    ],
)
def test_a_zip_with_too_much_in_its_listing_is_refused(tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 50)
    [(_, said)] = found_in(
        tmp_path / "a.zip", {f"{it:060}/1.jpg": b"" for it in range(51)}
    ).problems
    assert "over the limit" in said and cause in said


def peak_of(action):
    tracemalloc.start()
    try:
        with suppress(UnreadablePhotoError):
            action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_an_entry_that_understates_its_size_is_not_unpacked(tmp_path):
    data = bytearray(zipped({"Hall/1.jpg": bytes(20 * 10**6)}))
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 100)
    (tmp_path / "a.zip").write_bytes(data)
    assert peak_of(lambda: read_photo_file(tmp_path / "a.zip/Hall/1.jpg")) < 10**6


@pytest.mark.parametrize("kind", ["xmp", "json"])
def test_a_sidecar_of_countless_parts_is_not_parsed(tmp_path, kind):
    bomb = b"<a>%b</a>" % (b"<b/>" * 10**6) if kind == "xmp" else b"[%b0]" % (b"[]," * 10**6)
    [file] = found_in(tmp_path / "a.zip", {"Hall/1.jpg": b"", f"Hall/1.{kind}": bomb}).photos
    assert peak_of(file.given_tags) < 5 * len(bomb)
