import io
from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD
from pyproj import Geod

from viewcone.coordinator.demo.names import building_name
from viewcone.coordinator.demo.town import photograph, plan_town, write_town

SMALL = (160, 120)


def gps_tags(jpeg):
    return Image.open(io.BytesIO(jpeg)).getexif().get_ifd(IFD.GPSInfo)


def position(tags):
    def degrees(angle, hemisphere):
        size = np.dot(np.array(angle, float), (1, 1 / 60, 1 / 3600))
        return -size if hemisphere in "SW" else size

    return (
        degrees(tags[GPS.GPSLatitude], tags[GPS.GPSLatitudeRef]),
        degrees(tags[GPS.GPSLongitude], tags[GPS.GPSLongitudeRef]),
    )


def path_to(building, latitude, longitude):
    """Metres and bearing from a point to the building."""
    bearing, _, metres = Geod(ellps="WGS84").inv(longitude, latitude, *building.position[::-1])
    return metres, bearing


def metres_between(first, second):
    return path_to(first, second.latitude, second.longitude)[0]


def turn(start, end):
    return (end - start + 180) % 360 - 180


def sift(jpeg):
    grey = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)
    keypoints, descriptors = cv2.SIFT.create(1500).detectAndCompute(grey, None)
    return cv2.KeyPoint.convert(keypoints), descriptors


def verified_matches(query, reference):
    neighbours = cv2.BFMatcher().knnMatch(query[1], reference[1], k=2)
    pairs = {
        best.trainIdx: best.queryIdx
        for best, second in neighbours
        if best.distance < 0.8 * second.distance
    }
    if len(pairs) < 4:
        return 0
    points = query[0][list(pairs.values())], reference[0][list(pairs)]
    _, inliers = cv2.findHomography(*points, cv2.RANSAC, 4)
    return int(inliers.sum())


def test_a_larger_town_begins_with_the_same_buildings():
    assert plan_town(20, seed=3, look_alikes=2)[:5] == plan_town(5, seed=3, look_alikes=2)


def test_each_seed_has_designs_of_its_own():
    assert len({building.design for seed in range(4) for building in plan_town(10, seed)}) == 40


def test_names_never_repeat():
    assert len({building_name(number) for number in range(40_000)}) == 40_000


def test_buildings_stand_clear_of_each_other():
    assert min(metres_between(*pair) for pair in combinations(plan_town(60), 2)) > 70


def test_look_alikes_share_a_design_and_stand_far_apart():
    town = plan_town(9, look_alikes=3)
    twins = [pair for pair in combinations(town, 2) if pair[0].design == pair[1].design]
    assert twins == [(town[0], town[1]), (town[2], town[3]), (town[4], town[5])]
    assert min(metres_between(*pair) for pair in twins) > 500


def test_too_many_look_alikes_are_refused():
    with pytest.raises(ValueError, match="3 landmarks cannot hold 2 pairs"):
        plan_town(3, look_alikes=2)


def test_a_photo_depends_on_design_place_and_view_alone():
    building, other = plan_town(2)
    photo = photograph(building, 0, SMALL)
    assert photograph(other, 0, SMALL) != photo
    assert photograph(building, 1, SMALL) != photo
    assert photograph(replace(building, name="Renamed"), 0, SMALL) == photo
    moved = replace(building, latitude=10.0)
    assert photograph(moved, 0, SMALL, tagged=False) != photograph(building, 0, SMALL, tagged=False)


@pytest.mark.parametrize("size", [(640, 480), (480, 640), (400, 100), (16, 12)])
def test_photos_have_the_size_asked_for(size):
    for view, building in enumerate(plan_town(4, seed=1)):
        assert Image.open(io.BytesIO(photograph(building, view, size))).size == size


def test_an_untagged_photo_is_the_same_picture():
    (building,) = plan_town(1)
    tagged, bare = (photograph(building, 0, SMALL, tagged) for tagged in (True, False))
    assert gps_tags(tagged) and not gps_tags(bare)
    assert Image.open(io.BytesIO(tagged)).tobytes() == Image.open(io.BytesIO(bare)).tobytes()


@pytest.mark.parametrize("place", [(47, -14, 0), (-33.9, 151.2, 180), (0, 180, 95), (70, 0, 300)])
def test_tags_stand_before_the_building_and_point_at_it(place):
    latitude, longitude, facing = place
    building = replace(plan_town(2)[1], latitude=latitude, longitude=longitude, facing=facing)
    tags = [gps_tags(photograph(building, view, SMALL)) for view in range(24)]
    metres, bearings = np.transpose([path_to(building, *position(tag)) for tag in tags])
    headings = np.array([float(tag[GPS.GPSImgDirection]) for tag in tags])
    assert {tag[GPS.GPSImgDirectionRef] for tag in tags} == {"T"}
    assert all(4 <= tag[GPS.GPSHPositioningError] <= 16 for tag in tags)
    assert metres.min() > 10 and metres.max() < 100
    assert np.abs(turn(facing + 180, bearings)).max() < 70
    assert 1 < np.median(np.abs(turn(bearings, headings))) < 15


def test_sift_finds_the_same_building_in_a_new_view():
    town = plan_town(5)
    references = [[sift(photograph(building, view)) for view in range(2)] for building in town]
    for number, building in enumerate(town):
        query = sift(photograph(building, 2))
        scores = [max(verified_matches(query, view) for view in views) for views in references]
        assert scores.pop(number) > 2 * max(scores)


def test_the_written_town_has_labelled_folders_of_distinct_photos(tmp_path):
    town = plan_town(2, look_alikes=1)
    write_town(tmp_path, town, train=3, test=2, strangers=5, size=SMALL)
    counts = {
        folder.relative_to(tmp_path).as_posix(): len(list(folder.iterdir()))
        for folder in tmp_path.glob("*/*")
    }
    assert counts == {
        **{f"train/{building.name}": 3 for building in town},
        **{f"test/{building.name}": 2 for building in town},
        "test/_unknown": 5,
    }
    assert len({Image.open(photo).tobytes() for photo in tmp_path.rglob("*.jpg")}) == 15
