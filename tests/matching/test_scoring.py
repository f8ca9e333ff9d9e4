"""Signals, the shipped scorers, and what position and heading say."""

import numpy as np
import pytest

from viewcone.shared.config import DEFAULT
from viewcone.shared.context.fit import fits_of
from viewcone.shared.context.geodesy import destination
from viewcone.shared.context.place import Place
from viewcone.shared.photos.tags import Tags
from viewcone.shared.scoring.scorer import log_odds, probabilities
from viewcone.shared.scoring.signals import signals_of

HERE = Tags(latitude=47, longitude=-14, heading=0)
EVIDENCE = "support", "geometry", "corroboration", "kernel", "phrases"
EVIDENCE += "cosine", "mean cosine", "patches"


def place(bearing, distance_m, **fields):
    latitude, longitude = destination(HERE.position, bearing, distance_m)
    return Place(latitude=latitude, longitude=longitude, **fields)


def fits(places, tags):
    return fits_of(places, tags, DEFAULT.context).fit(DEFAULT.context)


def all_rivals(count):
    return ~np.eye(count, dtype=bool)


def test_a_rival_is_the_best_of_the_others_and_the_crowd_the_third():
    rivals = all_rivals(5)
    rivals[0, 1] = rivals[1, 0] = False
    signals = signals_of({"kernel": np.array([9.0, 8, 3, 2, 1])}, rivals, {}, DEFAULT.scoring)
    assert signals["rival kernel"].tolist() == [3, 3, 9, 9, 9]
    assert signals["crowd kernel"].tolist() == [1, 1, 2, 3, 3]


@pytest.mark.parametrize("scorer", DEFAULT.scoring.scorers)
@pytest.mark.parametrize("count", [1, 2, 3, 6])
def test_more_evidence_never_lowers_a_candidate_or_lifts_its_rival(scorer, count):
    def scores(evidence):
        sizes = {"photos": 4, "classes": count, "words": 4096}
        signals = signals_of(evidence, all_rivals(count), sizes, DEFAULT.scoring)
        return log_odds(signals, DEFAULT.scoring.scorers[scorer])

    for draw in np.random.default_rng(0).random((20, len(EVIDENCE), count)) / 4:
        evidence = dict(zip(EVIDENCE, draw, strict=True))
        for name in EVIDENCE:
            change = scores(evidence | {name: evidence[name] + np.eye(count)[0] / 4}) - scores(
                evidence
            )
            assert change[0] >= 0 and (change[1:] <= 1e-9).all()


def test_look_alikes_share_a_probability_and_neighbours_do_not():
    assert probabilities(np.array([9, 9]), all_rivals(2)) == pytest.approx(0.5, abs=0.001)
    assert probabilities(np.array([9, 9]), np.zeros((2, 2))).min() > 0.999
    for scores in np.random.default_rng(0).normal(0, 300, (50, 6)):
        assert 0 <= probabilities(scores, all_rivals(6)).sum() <= 1 + 1e-9


def test_ahead_fits_better_than_behind_and_a_tower_fits_from_afar():
    places = [place(0, 80), place(180, 80), place(0, 1500), place(0, 1500, reach_m=3000), None]
    ahead, behind, far, tower, unplaced = fits(places, HERE)
    assert min(ahead, tower) > behind > DEFAULT.context.plausible > far > unplaced == 0
    assert not fits(places, Tags(heading=0)).any()


def test_a_poor_fix_widens_what_fits_and_a_useless_one_speaks_for_nothing():
    poor, useless = (HERE.model_copy(update={"accuracy_m": metres}) for metres in (300, 3e6))
    far = [place(0, 400)]
    assert fits(far, poor) > DEFAULT.context.plausible > fits(far, HERE) > fits(far, useless)
