import numpy as np
import pytest

from viewcone.shared.context.geodesy import destination, distances_and_bearings
from viewcone.shared.context.place import estimate_place
from viewcone.shared.photos.tags import Tags

HERE = 51.75, -1.25


def photos_of(landmark, metres, sides=(150, 240), count=20, seed=0):
    """Synthetic tags from one side of a landmark, with 5 m of GPS and 8° of compass error."""
    random = np.random.default_rng(seed)
    tags = []
    for side in np.linspace(*sides, count):
        spot = destination(landmark, side, metres * random.uniform(0.8, 1.2))
        latitude, longitude = destination(spot, random.uniform(0, 360), random.normal(0, 5))
        heading = side + 180 + random.normal(0, 8)
        tags.append(Tags(latitude=latitude, longitude=longitude, heading=heading))
    return tags


def aimed(tags, heading):
    return [tag.model_copy(update={"heading": heading}) for tag in tags]


def miss_m(place, truth):
    return distances_and_bearings(truth, place.position)[0][0]


@pytest.mark.parametrize("landmark", [HERE, (-16.8, 179.9999), (-16.8, -179.9999)])
@pytest.mark.parametrize("seed", range(3))
def test_headings_place_a_landmark_that_is_seen_from_one_side(landmark, seed):
    place = estimate_place(photos_of(landmark, 80, seed=seed))
    assert miss_m(place, landmark) < min(25, place.uncertainty_m)
    assert place.reach_m == 200


def test_a_tower_reaches_as_far_as_it_is_photographed():
    place = estimate_place(photos_of(HERE, 1200))
    assert miss_m(place, HERE) < place.uncertainty_m < 600
    assert 1440 < place.reach_m < 3000


def test_stray_tags_and_wild_headings_change_little():
    tags = photos_of(HERE, 80)
    tags[::5] = aimed(tags[::5], 200)
    tags += [Tags(latitude=40.7, longitude=-74, heading=3), *photos_of(HERE, 4000, count=1)]
    place = estimate_place(tags)
    assert miss_m(place, HERE) < 25
    assert place.reach_m == 200


def test_a_stuck_compass_counts_as_none():
    tags = photos_of(HERE, 80)
    assert estimate_place(aimed(tags, 0)) == estimate_place(aimed(tags, None))


def test_so_does_one_that_declination_has_barely_moved():
    tags = photos_of(HERE, 80)
    turned = [aimed([tag], 3.2 + index / 1e4)[0] for index, tag in enumerate(tags)]
    assert estimate_place(turned) == estimate_place(aimed(tags, None))


def test_a_burst_from_one_spot_is_not_a_stuck_compass():
    place = estimate_place([Tags(latitude=HERE[0], longitude=HERE[1], heading=90)] * 10)
    (metres,), (bearing,) = distances_and_bearings(HERE, place.position)
    assert metres > 20
    assert bearing == pytest.approx(90, abs=1)


def test_without_headings_it_stands_among_its_photos():
    place = estimate_place(aimed(photos_of(HERE, 80, sides=(0, 342)), None))
    assert miss_m(place, HERE) < 15


def test_a_given_position_wins_and_the_photos_still_set_its_reach():
    place = estimate_place(photos_of(HERE, 1000), given=HERE)
    assert place.position == HERE
    assert 1200 < place.reach_m < 2000
    assert estimate_place(photos_of(HERE, 80), given=(10, 10)).reach_m == 200
    assert estimate_place([], given=HERE).position == HERE


def test_no_position_gives_no_place():
    assert estimate_place([]) is None
    assert estimate_place([Tags(), Tags(heading=10)]) is None


def test_tags_that_contradict_each_other_give_no_place():
    assert (
        estimate_place([Tags(latitude=51, longitude=0), Tags(latitude=40, longitude=-74)]) is None
    )


def test_the_order_of_the_photos_does_not_matter():
    tags = photos_of(HERE, 80, count=300)
    assert estimate_place(tags) == estimate_place(tags[::-1])
