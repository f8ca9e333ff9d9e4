import cv2
import numpy as np
import pytest

from tests.matching.conftest import CLEAR, index_of
from viewcone.shared.config import DEFAULT
from viewcone.shared.index.affine import consensus
from viewcone.shared.index.labels import Labels
from viewcone.shared.index.misfiled import relabelled
from viewcone.shared.index.outline import outline
from viewcone.shared.index.patches import patch_support
from viewcone.shared.index.search import search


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


def test_each_building_is_clear_and_a_stranger_is_not(indexed, unseen):
    geometry = np.array([indexed.examine(picture).geometry() for picture in unseen])
    assert np.argwhere(geometry > CLEAR).tolist() == [[each, each] for each in range(4)]


@pytest.mark.parametrize("turns", range(4))
def test_a_match_maps_the_reference_onto_a_turned_query(indexed, unseen, turns):
    found = indexed.examine(np.rot90(unseen[2], turns))
    match = found.matches[0]
    reference = np.insert(match.reference_points, 2, 1, axis=1)
    mapped = reference @ np.linalg.lstsq(reference, match.query_points)[0]
    assert (found.turns, match.turns, found.geometry().argmax()) == (turns, turns, 2)
    assert np.linalg.norm(mapped - match.query_points, axis=1).max() <= 6


def test_sideways_references_are_found(indexed, unseen):
    sideways = indexed.of([np.ascontiguousarray(np.rot90(each)) for each in indexed.pictures])
    assert sideways.examine(unseen[1]).geometry()[1] > CLEAR


def test_ignoring_photos_is_the_same_as_not_having_them(indexed, unseen):
    query, references = indexed.query(unseen[0]), indexed.references
    masked = references.scores(query, indexed.labels.changed(np.arange(3)))
    fewer = index_of(list(map(references.rows, range(3, 20))), references.word_count, 5)
    assert not masked[:3].any()
    assert np.allclose(masked[3:], fewer.scores(query, Labels(indexed.labels.of_photo[3:], 4)))


def test_the_kernel_is_what_its_definition_says(indexed, unseen):
    query, references = indexed.query(unseen[0]).only(slice(60)), indexed.references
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
    assert np.allclose(references.scores(query, indexed.labels), expected, rtol=0.02)


def test_scores_are_sums_over_the_querys_features(indexed, unseen):
    query = indexed.query(unseen[0])
    some = np.random.default_rng(0).random(len(query.words)) < 0.3
    whole, *parts = (
        indexed.references.scores(each, indexed.labels)
        for each in (query, query.only(some), query.only(~some))
    )
    assert np.allclose(whole, sum(parts), rtol=0, atol=1e-10)


def test_a_misfiled_photo_does_not_outvote_the_others(indexed, unseen):
    best = indexed.examine(unseen[0]).matches[0].photo
    assert indexed.examine(unseen[0], indexed.labels.changed(best, 3)).geometry().argmax() == 0


def test_a_lone_misfiled_witness_speaks_for_the_landmark_that_it_shows(indexed, unseen):
    query, references = indexed.query(unseen[0]), indexed.references
    found = search(references, query, indexed.labels)
    labels = indexed.labels.changed(found.matches[0].photo, 3)
    alone = type(found)(found.scores, found.matches[:1], labels, query)
    corrected = relabelled(references, alone).labels
    assert corrected.of_photo.tolist() == indexed.labels.of_photo.tolist()


@pytest.mark.parametrize("baseline", [285, 35, 160])
def test_a_watermark_names_nothing_and_hides_nothing(indexed, unseen, baseline):
    def stamped(picture):
        return cv2.putText(picture.copy(), "CITY ARCHIVE 1887", (20, baseline), 0, 1, 255, 2)

    marked = indexed.of([stamped(each) for each in indexed.pictures])
    only_the_mark = stamped(np.full((300, 400), 90, np.uint8))
    assert marked.examine(only_the_mark).geometry().max() < 0.2
    assert marked.examine(stamped(unseen[1])).geometry().argmax() == 1
    for photos in (5, 1):  # of a single landmark
        alone = marked.labels.changed(np.arange(photos, 20))
        assert marked.examine(only_the_mark, alone).geometry().max() < 0.3


def test_two_landmarks_in_one_photo_get_an_outline_each(indexed, unseen):
    found = indexed.examine(np.hstack([unseen[0], unseen[3]]))
    left, right = (outline(found.matches_of(label), DEFAULT.outlines) for label in (0, 3))
    assert left[:, 0].max() < 320 < right[:, 0].min()


def test_patches_support_a_shifted_picture_and_not_a_shuffled_one():
    random = np.random.default_rng(0)
    scene = random.integers(0, 2**64, (20, 24, 6), np.uint64)
    query, shifted = scene[:14, :18].copy(), scene[3:17, 4:22].copy()
    shuffled = random.permutation(query.reshape(-1, 6)).reshape(query.shape)
    assert patch_support(query, shifted, DEFAULT.patches) == pytest.approx(11 * 14, abs=1)
    assert patch_support(query, shuffled, DEFAULT.patches) < 20
