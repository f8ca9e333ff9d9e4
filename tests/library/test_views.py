"""Photos as people take them. The pictures are the accuracy benchmark's."""

import numpy as np
import pytest
from PIL import Image

from benchmarks.accuracy import alterations
from benchmarks.accuracy.alterations import ALTERATIONS, jpeg, opened
from viewcone import Recognizer
from viewcone.shared.config import DEFAULT
from viewcone.shared.photos.framing import other_views
from viewcone.shared.photos.views import Picture


@pytest.fixture(scope="module")
def backdrops(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backdrops")
    for number, noise in enumerate(
        np.random.default_rng(0).integers(0, 256, (4, 9, 12, 3), np.uint8)
    ):
        Image.fromarray(noise).resize((400, 300)).save(folder / f"{number}.png")
    return sorted(folder.iterdir())


@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_an_altered_photo_is_named_and_outlined_within_it(recognizer, town, backdrops, alteration):
    random = np.random.default_rng(1)
    for path in sorted(town.glob("test/[!_]*/*"))[:2]:
        picture = ALTERATIONS[alteration](opened(path), random, backdrops)
        answer = recognizer.recognize(jpeg(picture))
        assert [each.landmark for each in answer.visible] == [path.parent.name]
        assert np.all(np.abs(np.divide(answer.outline, picture.size) - 0.5) <= 0.5)


def test_a_panorama_lists_each_landmark_where_it_is(recognizer, town):
    paths = sorted(town.glob("test/[!_]*/*"))
    answer = recognizer.recognize(jpeg(alterations.side_by_side(list(map(opened, paths)))))
    places = {each.landmark: np.mean(each.outline, axis=0)[0] // 640 for each in answer.visible}
    assert places == {path.parent.name: place for place, path in enumerate(paths)}


@pytest.mark.parametrize("alteration", ["Tilted", "Scanned", "Panorama", "360°"])
def test_a_views_pixels_come_from_where_it_says(town, backdrops, alteration):
    picture = ALTERATIONS[alteration](
        opened(min(town.glob("train/*/*"))), np.random.default_rng(2), backdrops
    )
    views = other_views(Picture(jpeg(picture)).grey(640), picture.size, DEFAULT.views)
    across, down = np.meshgrid(*(np.linspace(0, 255, side) for side in picture.size))
    ramps = Picture(jpeg(Image.fromarray(np.dstack([across, down, down]).astype(np.uint8))))
    assert views
    for view in views[1:-1] or views:
        pixels = ramps.colour(448, view)
        found = pixels[round(0.4 * pixels.shape[0]), round(0.65 * pixels.shape[1]), :2] / 255
        assert found == pytest.approx(view.locate(np.array([0.65, 0.4])), abs=0.015)


@pytest.mark.parametrize(
    "size", [(1, 1), (2, 4000), (4000, 17), (4000, 110), (17, 17), (2400, 1200)]
)
def test_any_shape_gets_an_answer(recognizer, size):
    noise = np.random.default_rng(0).integers(0, 256, size[::-1], np.uint8)
    for picture in (Image.fromarray(noise), Image.new("L", size)):
        assert recognizer.recognize(jpeg(picture)).landmark is None


def test_a_panorama_under_a_plain_sky_gets_its_tiles():
    grey = np.full((160, 640), 255, np.uint8)
    grey[100:] = np.random.default_rng(0).integers(0, 200, (60, 640))
    assert len(other_views(grey, grey.shape[::-1], DEFAULT.views)) == 5


def test_a_skyline_is_not_taken_for_a_stamp(town):
    skyline = Image.new("RGB", (640, 480), "skyblue")
    skyline.paste(
        alterations.side_by_side([opened(it) for it in sorted(town.glob("test/*/*"))], 90), (0, 390)
    )
    assert (
        Recognizer.fit([(jpeg(skyline), "Skyline")], deep=False).recognize(jpeg(skyline)).matches
        > 50
    )


@pytest.mark.parametrize("size", [(640, 480), (640, 250)], ids=["ordinary", "wide"])
def test_a_stamp_names_no_stranger_in_any_view(town, backdrops, tmp_path, size):
    def stamped(picture):
        picture.resize(size).save(path := tmp_path / "plain.png")
        return alterations.marked(path, alterations.STAMP, tmp_path).read_bytes()

    photos = [(opened(path), path.parent.name) for path in sorted(town.glob("train/*/*"))[::2]]
    recognizer = Recognizer.fit(
        [(jpeg(picture), name) for picture, name in photos]
        + [(stamped(opened(path)), "Stamped") for path in backdrops[:3]],
        deep=False,
    )
    blinds = Image.fromarray(np.tile(np.uint8(np.arange(900) // 30 % 2 * 200), (900, 1)))
    for degrees in (0, 10, -10, 16, -16):  # edges that are not level call for a levelled view
        stranger = blinds.rotate(degrees).crop((190, 250, 190 + 520, 250 + 520 * size[1] // 640))
        assert recognizer.recognize(stamped(stranger)).landmark is None
