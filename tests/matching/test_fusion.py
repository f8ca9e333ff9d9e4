import numpy as np
import pytest

from viewcone.shared.context.fit import PLAUSIBLE, fits
from viewcone.shared.context.geodesy import destination
from viewcone.shared.context.place import Place
from viewcone.shared.photos.tags import Tags
from viewcone.shared.scoring.calibration import SHIPPED, calibrate
from viewcone.shared.scoring.fusion import Signals, rank
from viewcone.shared.scoring.probes import Probe

HERE = Tags(latitude=47, longitude=-14, heading=0)


def ranked(geometry, **others):
    blank = dict.fromkeys(("kernel", "phrases", "similarity", "fit"), np.zeros(len(geometry)))
    arrays = {
        name: np.array(each, float) for name, each in {"geometry": geometry, **others}.items()
    }
    return rank(Signals(**blank | arrays), np.ones(len(geometry), bool), SHIPPED)


def place(bearing, distance_m, **fields):
    latitude, longitude = destination(HERE.position, bearing, distance_m)
    return Place(latitude=latitude, longitude=longitude, **fields)


def calibrated(probes, landmarks=50):
    return calibrate(probes, landmarks)


def probes(known, strangers, crowd=0, right=1):
    return [
        Probe(np.array([seen, 0, right, crowd]), np.array([stranger, 0, 0, crowd]))
        for seen, stranger in zip(known, strangers, strict=True)
    ]


def test_context_chooses_between_look_alikes_but_yields_to_a_clear_match():
    assert ranked([2.8, 2.0], fit=[0, 0.9]).classes[0] == 1
    assert ranked([0.9, 0.2], fit=[0, 1]).classes[0] == 0


@pytest.mark.parametrize("clue", ["kernel", "phrases", "similarity"])
def test_every_clue_breaks_a_tie(clue):
    assert ranked([0.1, 0.1], **{clue: [0.2, 0.5]}).classes[0] == 1


def test_look_alikes_share_the_confidence():
    assert ranked([2.5, 0.1]).confidences[0] > 0.95
    assert ranked([2.5, 2.4]).confidences[0] < 0.6


def test_confidences_fall_and_sum_to_at_most_one():
    for clues in np.random.default_rng(0).random((50, 4, 6)) ** 3:
        ranking = ranked(3 * clues[0], kernel=clues[1], phrases=9 * clues[2], fit=clues[3])
        assert (np.diff(ranking.confidences) <= 0).all()
        assert 0 < ranking.confidences.sum() <= 1


def test_ahead_fits_better_than_behind_and_a_tower_fits_from_afar():
    places = [place(0, 80), place(180, 80), place(0, 1500), place(0, 1500, reach_m=3000), None]
    ahead, behind, far, tower, unplaced = fits(places, HERE)
    assert ahead > behind > PLAUSIBLE > far
    assert min(tower, unplaced) > PLAUSIBLE
    assert not fits(places, Tags(heading=0)).any()


def test_a_poor_fix_widens_what_fits():
    poor = HERE.model_copy(update={"accuracy_m": 300})
    assert fits([place(0, 400)], poor) > PLAUSIBLE > fits([place(0, 400)], HERE)


def test_few_probes_can_only_raise_the_shipped_bar():
    assert calibrated([]) is SHIPPED
    assert calibrated(probes([2] * 5, [0.1] * 5)).bar(0) == SHIPPED.bar(0)
    assert calibrated(probes([4] * 5, [1.0] * 5)).bar(0) >= 1


@pytest.mark.parametrize("usual", [0.1, 0.25, 1.0])
def test_the_bar_follows_the_strangers_but_not_neighbours_in_view(usual):
    random = np.random.default_rng(0)
    strangers, later = random.lognormal(np.log(usual), 0.35, (2, 150))
    calibration = calibrated(probes([20 * usual] * 170, [*strangers, *[15 * usual] * 20]))
    assert (later > calibration.bar(0)).mean() <= 0.05
    assert calibration.bar(0) < 4 * usual
    doubtful, sure = calibration.chance(np.array([usual, 20 * usual]), 0)
    assert doubtful < 0.1 < 0.9 < sure


@pytest.mark.parametrize("look_alikes", [8, 40, 80, 120, 150])
def test_look_alikes_raise_the_bar_for_their_own_kind_alone(look_alikes):
    random = np.random.default_rng(0)
    estate, others = random.normal(2, 0.3, look_alikes), random.normal(0.2, 0.04, 160 - look_alikes)
    calibration = calibrated(
        probes([5] * len(estate), estate, crowd=1.5) + probes([2] * len(others), others, crowd=0.1)
    )
    assert others.max() < calibration.bar(0.1) <= 0.6
    assert 2.3 < calibration.bar(1.5) < 4
    assert (
        calibration.chance(np.array([1.8]), 1.5)
        < 0.5
        < 0.9
        < calibration.chance(np.array([1.8]), 0.1)
    )


def test_misfiled_photos_are_not_taken_for_look_alikes():
    sound = probes([2] * 140, np.linspace(0.1, 0.3, 140), crowd=0.1)
    misfiled = probes([4] * 20, [4] * 20, crowd=1, right=0)
    assert calibrated(sound + misfiled).bar(1) == calibrated(sound).bar(1) < 0.5


@pytest.mark.parametrize("twins", [8, 20, 50])
def test_twin_buildings_do_not_lift_the_bar_out_of_reach(twins):
    estate = probes([4.5] * 110, np.linspace(1.3, 2.7, 110), crowd=1.3)
    paired = probes([4.5] * twins, np.linspace(3.7, 4.4, twins), crowd=1.3)
    assert calibrated(estate + paired).bar(1.3) == calibrated(estate).bar(1.3) < 4


def test_few_alike_buildings_leave_more_room_for_the_next_one():
    alike = probes([4.5] * 20, np.linspace(1, 1.2, 20))
    assert 4.5 > calibrated(alike, landmarks=3).bar(0) > 2 > calibrated(alike, 100).bar(0)
