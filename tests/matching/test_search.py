import cv2
import numpy as np
import pytest

from tests.matching.conftest import EVERY, VIEWS
from viewcone.shared.config import DEFAULT
from viewcone.shared.index.affine import consensus
from viewcone.shared.index.patches import verify_patches
from viewcone.shared.index.regions import covered, may_be_a_thing, most_cover, outline


@pytest.mark.parametrize("seed", range(10))
def test_an_affine_map_is_found_among_four_times_as_many_outliers(seed):
    random = np.random.default_rng(seed)
    scale = random.uniform(0.5, 2)
    linear = scale * (np.eye(2) + random.uniform(-0.1, 0.1, (2, 2)))
    source, target = random.uniform((0, 0, 2), (640, 480, 12), (2, 200, 3)).astype(np.float32)
    true = random.random(200) < 0.2
    target[true, :2] = source[true, :2] @ linear.T + 30 + random.normal(0, 1, (true.sum(), 2))
    target[true, 2] = scale * source[true, 2]
    affine, inliers = consensus(source, target, np.ones(200), 640, DEFAULT.verification)
    assert (inliers != true).sum() <= 2
    assert np.allclose(affine[:, :2], linear, atol=0.02)


def test_each_building_is_named_and_a_stranger_is_not(indexed, unseen):
    assert list(map(indexed.named, unseen)) == [[0], [1], [2], [3], []]


@pytest.mark.parametrize("turns", range(4))
def test_a_match_maps_the_reference_onto_a_turned_query(indexed, unseen, turns):
    look = indexed.look(picture := np.rot90(unseen[2], turns))
    match = look.best_match
    mapped = np.insert(match.theirs, 2, 1, axis=1) @ match.affine.T
    misses = (mapped - match.ours)[match.inliers] * picture.shape[::-1]
    assert (look.found.upright, match.photo // VIEWS) == (-turns % 4, 2)
    assert np.linalg.norm(misses, axis=1).max() <= 6


def test_sideways_references_are_found(indexed, unseen):
    sideways = indexed.of([np.ascontiguousarray(np.rot90(each)) for each in indexed.pictures])
    assert sideways.named(unseen[1]) == [1]


def test_photos_score_alike_in_any_order(indexed, unseen):
    query, order = indexed.query(unseen[0]), np.random.default_rng(0).permutation(EVERY)
    assert np.allclose(
        indexed.gallery.kernel(query, EVERY)[order], indexed.gallery.kernel(query, order)
    )


def test_the_kernel_is_what_its_definition_says(indexed, unseen):
    query, references = indexed.query(unseen[0]).only(slice(60)), indexed.gallery
    best, masses = np.zeros((60, 20, 4)), []
    for photo in range(20):
        rows = references.rows(photo)
        alike = (rows.words == rows.words[:, None]) & (rows.turns == rows.turns[:, None])
        masses.append((weights := alike.sum(axis=1) ** -0.5).sum())
        for feature, rank, row in np.argwhere(query.words[:, :5, None] == rows.words):
            bits = np.bitwise_count(query.signatures[feature, rank] ^ rows.signatures[row]).sum()
            at = feature, photo, (int(query.turns[feature, rank]) - int(rows.turns[row])) % 4
            best[at] = max(best[at], (bits <= 48) * (1 - bits / 64) ** 3 * weights[row])
    votes = (best * np.sqrt(best / best.sum(axis=(1, 2), keepdims=True).clip(1e-9))).sum(axis=0)
    expected = votes / np.sqrt(np.maximum(masses, 100))[:, None]
    assert np.allclose(references.kernel(query, EVERY), expected, rtol=0.02)


def test_a_misfiled_photo_does_not_outvote_the_others(indexed, unseen):
    labels = EVERY // VIEWS
    labels[indexed.look(unseen[0]).best_match.photo] = 3
    assert indexed.of(indexed.pictures, labels).named(unseen[0]) == [0]


@pytest.mark.parametrize("baseline", [285, 35, 160])
def test_a_watermark_names_nothing_and_hides_nothing(indexed, unseen, baseline):
    def stamped(picture):
        return cv2.putText(picture.copy(), "CITY ARCHIVE 1887", (20, baseline), 0, 1, 255, 2)

    marked = indexed.of([stamped(each) for each in indexed.pictures])
    only_the_mark = stamped(np.full((300, 400), 90, np.uint8))
    for photos in (20, 5, 1):  # the last two are of a single landmark
        assert marked.named(only_the_mark, EVERY[:photos]) == []
    assert marked.named(stamped(unseen[1])) == [1]
    match = marked.look(only_the_mark).best_match
    rows = np.flatnonzero(covered(match, DEFAULT.regions)[0].any(axis=1))
    assert may_be_a_thing(match.support, most_cover(match, DEFAULT.regions), DEFAULT.regions)
    assert baseline * 16 // 300 in rows[:5]


def test_two_landmarks_in_one_photo_get_an_outline_each(indexed, unseen):
    candidates = indexed.look(np.hstack([unseen[0], unseen[3]])).candidates
    left, right = (outline(candidates[label].matches, DEFAULT.regions) for label in (0, 3))
    assert left[:, 0].max() < 0.5 < right[:, 0].min()


def test_patches_support_a_shifted_picture_and_not_a_shuffled_one():
    random = np.random.default_rng(0)
    scene = random.integers(0, 2**64, (20, 24, 6), np.uint64)
    query, shifted = scene[:14, :18].copy(), scene[3:17, 4:22].copy()
    shuffled = random.permutation(query.reshape(-1, 6)).reshape(query.shape)
    true, chance = (
        verify_patches(query, it, 0, DEFAULT.patches).match for it in (shifted, shuffled)
    )
    assert true.support == pytest.approx(11 * 14, abs=1)
    assert true.affine == pytest.approx(np.array([[1, 0, 4 / 18], [0, 1, 3 / 14]]), abs=0.01)
    assert chance.support < 20
