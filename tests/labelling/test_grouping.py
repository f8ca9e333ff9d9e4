"""The fitted rule that joins groups, on made-up links."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from viewcone.shared.context.geodesy import destination
from viewcone.shared.labelling.circumstances import Circumstances
from viewcone.shared.labelling.graph import PileGraph
from viewcone.shared.labelling.grouping import group_photos
from viewcone.shared.labelling.links import Links
from viewcone.shared.photos.tags import Tags


def grouped(supports, vectors=None, circumstances=None):
    """`supports` is (photos, photos). A pair's odds are about what the recogniser would give."""
    count = len(supports)
    vectors = np.empty((count, 0)) if vectors is None else vectors
    cosines, links = vectors @ vectors.T, []
    for photo in range(count):
        others = np.delete(np.arange(count), photo)
        best = others[np.argsort(-supports[photo, others] - cosines[photo, others])[:12]]
        own = np.log1p(supports[photo, best])
        log_odds = 4 * (own - np.quantile(own, 0.8)) - 4.5 if len(own) else own
        shares = np.linalg.solve(
            cosines[best][:, best] + 0.5 * np.eye(len(best)), cosines[photo, best]
        )
        links.append(Links(best, log_odds, own, shares))
    groups = group_photos(PileGraph(links, vectors, circumstances or [Circumstances()] * count))
    return sorted(np.flatnonzero(groups == it).tolist() for it in np.unique(groups))


@pytest.mark.parametrize("seed", range(10))
def test_one_photo_of_two_buildings_does_not_join_them(seed):
    random, places = np.random.default_rng(seed), np.repeat(range(5), 12)
    supports = np.where(places[:, None] == places, random.uniform(0, 40, (60, 60)), 0)
    supports[0, 12:15] = 30
    assert grouped(supports) == np.arange(60).reshape(5, 12).tolist()


@pytest.mark.parametrize("count", [1, 2, 12])
def test_a_pile_of_one_place_is_one_group(count):
    vectors = np.hstack([np.full((count, 1), 0.8**0.5), 0.2**0.5 * np.eye(count)])
    assert grouped(np.full((count, count), 40), vectors) == [list(range(count))]


def test_two_look_alikes_in_a_small_pile_are_not_joined():
    places = np.repeat(np.eye(2), 2, axis=0)
    vectors = np.hstack([np.full((4, 1), 0.75**0.5), 0.1**0.5 * places, 0.15**0.5 * np.eye(4)])
    assert grouped(np.where(places @ places.T, 180, 40), vectors) == [[0, 1], [2, 3]]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("is_tagged", [False, True])
def test_things_of_one_kind_are_not_joined_for_looking_alike(seed, is_tagged):
    """As paintings are, whose photos may also all have the museum's position."""
    random, things = np.random.default_rng(seed), np.repeat(range(20), 2)
    kinds = np.repeat(np.eye(5), 8, axis=0)
    vectors = np.hstack([kinds, 0.7 * np.eye(20)[things], 0.05 * random.normal(size=(40, 20))])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    museum = [Circumstances(Tags(latitude=48, longitude=2))] * 40 if is_tagged else None
    groups = grouped(60.0 * (things[:, None] == things), vectors, museum)
    assert groups == np.arange(40).reshape(20, 2).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_tags_and_times_join_views_that_match_too_faintly(seed):
    random, places = np.random.default_rng(seed), np.repeat(range(4), 6)
    vectors = np.hstack([np.full((24, 1), 0.7), 0.35 * np.eye(4)[places], 0.6 * np.eye(24)])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    supports, walk = random.uniform(0, 2, (24, 24)) + 1.5 * (places[:, None] == places), []
    for photo, place in enumerate(places):
        side = random.uniform(0, 360)
        latitude, longitude = destination(destination((48, 2), 90, 400 * place), side, 45)
        tags = Tags(latitude=latitude, longitude=longitude, heading=side + 180)
        walk.append(
            Circumstances(
                tags, datetime(2026, 5, 1) + timedelta(seconds=20 * photo + 600 * int(place))
            )
        )
    assert len(grouped(supports, vectors)) > 4
    assert grouped(supports, vectors, walk) == np.arange(24).reshape(4, 6).tolist()
