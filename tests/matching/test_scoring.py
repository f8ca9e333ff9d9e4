"""Signals, the shipped scorers, and what position and heading say."""

import numpy as np
import pytest

from viewcone.shared.config import DEFAULT
from viewcone.shared.context.fit import fits_of
from viewcone.shared.context.geodesy import destination
from viewcone.shared.context.place import Place
from viewcone.shared.photos.tags import Tags
from viewcone.shared.scoring.fitting import Examples, fit_scorer
from viewcone.shared.scoring.scorer import log_odds, probabilities
from viewcone.shared.scoring.signals import COMPARED, beside_rivals

HERE = Tags(latitude=47, longitude=-14, heading=0)


def place(bearing, distance_m, **fields):
    latitude, longitude = destination(HERE.position, bearing, distance_m)
    return Place(latitude=latitude, longitude=longitude, **fields)


def all_rivals(count):
    return ~np.eye(count, dtype=bool)


def test_a_rival_claims_the_same_place_and_the_crowd_is_the_third_of_all_others():
    rivals = all_rivals(5)
    rivals[0, 1] = rivals[1, 0] = False
    signals = beside_rivals({"kernel": np.array([9.0, 8, 3, 2, 1])}, rivals)
    assert signals["rival kernel"].tolist() == [3, 3, 9, 9, 9]
    assert signals["background kernel"].tolist() == [2, 2, 2, 3, 3]


@pytest.mark.parametrize("name", DEFAULT.fitted.scorers)
@pytest.mark.parametrize("count", [1, 2, 3, 6])
def test_more_evidence_never_lowers_a_candidate_or_lifts_its_rival(name, count):
    scorer = DEFAULT.fitted.scorers[name]

    def scores(evidence):
        return log_odds(evidence | beside_rivals(evidence, all_rivals(count)), {name: scorer})

    for draw in np.random.default_rng(0).random((20, len(scorer.signals), count)):
        evidence = dict(zip(scorer.signals, draw, strict=True))
        for signal in evidence.keys() & {*COMPARED, "near", "faced"}:
            more = evidence | {signal: evidence[signal] + np.eye(count)[0]}
            change = scores(more) - scores(evidence)
            assert change[0] >= 0 and (change[1:] <= 1e-9).all()


def test_the_fit_finds_the_odds_that_made_its_examples_and_keeps_to_its_signs():
    random, count = np.random.default_rng(0), 4000
    signals = dict(zip("abc", random.normal(size=(3, 2 * count)), strict=True))
    truth = 2 * signals["a"] - signals["b"] - 1
    chosen = np.argmax(
        np.insert(truth.reshape(-1, 2), 2, 0, axis=1) + random.gumbel(size=(count, 3)), axis=1
    )
    examples = Examples(
        signals,
        np.arange(count).repeat(2),
        (chosen[:, None] == (0, 1)).ravel(),
        np.ones(count),
        np.zeros(2 * count),
    )
    free, bound = (fit_scorer(examples, {"a": 1, "b": sign, "c": 0}, 8, 1) for sign in (0, 1))
    assert np.median(np.abs(log_odds(signals, {"": free}) - truth)) < 0.25
    more = signals | {"b": signals["b"] + 1}
    assert (log_odds(more, {"": bound}) >= log_odds(signals, {"": bound})).all()


def test_look_alikes_share_a_probability_and_neighbours_do_not():
    assert probabilities(np.exp([9, 9]), all_rivals(2)) == pytest.approx(0.5, abs=0.001)
    assert probabilities(np.exp([9, 9]), np.zeros((2, 2))).min() > 0.999
    for odds in np.random.default_rng(0).lognormal(0, 20, (50, 6)):
        assert 0 <= probabilities(odds, all_rivals(6)).sum() <= 1 + 1e-9


def test_ahead_is_faced_and_a_tower_is_near_from_afar():
    places = [place(0, 80), place(180, 80), place(0, 1500), place(0, 1500, reach_m=3000), None]
    fits = fits_of(places, HERE, DEFAULT.context)
    ahead, behind, far, tower, unplaced = fits.nearness
    assert min(ahead, behind, tower) > DEFAULT.context.plausible > far and np.isnan(unplaced)
    assert fits.facing[0] > 0.9 > 0.1 > fits.facing[1]
    assert np.isnan(fits_of(places, Tags(heading=0), DEFAULT.context).nearness).all()


def test_a_poor_fix_widens_what_is_near_and_only_another_region_is_remote():
    places = [place(0, 400), place(0, 5e3), place(0, 1e6)]
    good, poor, useless = (
        fits_of(places, HERE.model_copy(update={"accuracy_m": metres}), DEFAULT.context)
        for metres in (5, 300, 3e6)
    )
    assert poor.nearness[0] > DEFAULT.context.plausible > good.nearness[0]
    assert (good.remoteness > 0).tolist() == [False, False, True]
    assert np.isnan(useless.nearness).all() and not useless.remoteness.any()
