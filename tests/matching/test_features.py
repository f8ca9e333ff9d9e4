import cv2
import numpy as np
import pytest
from scipy.spatial import KDTree

from viewcone.shared.config import DEFAULT, PAPER_FEATURES, FeatureConfig
from viewcone.shared.features.codebook import learn_codebook, nearest_words
from viewcone.shared.features.extractors import DEFAULT_EXTRACTOR as SIFT
from viewcone.shared.features.local import Features
from viewcone.shared.features.sift import Sift
from viewcone.shared.features.sift_keypoints import find_keypoints
from viewcone.shared.features.turns import mirrored, turned
from viewcone.shared.index.vocabulary import assign, learn_vocabulary


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (9, 640), (300, 300)])
def test_a_blank_picture_of_any_shape_has_no_features(shape):
    features = SIFT.extract(np.zeros(shape, np.uint8))
    assert features.descriptors.shape == (0, 128)
    assert features.points.shape == (0, 2)


def test_a_config_bounds_the_size_and_the_count_and_no_point_repeats(unseen):
    features = Sift(FeatureConfig(longest_side=200, least_side=0, max_features=50)).extract(
        unseen[0]
    )
    assert features.frame.tolist() == [200, 150]
    assert len(np.unique(features.points, axis=0)) == len(features.points) == 50


@pytest.mark.parametrize(("side", "described"), [(100, 150), (320, 480), (400, 480), (500, 500)])
def test_a_small_picture_is_enlarged_for_matching_alone(side, described):
    picture = np.zeros((side // 2, side), np.uint8)
    assert SIFT.extract(picture).frame.tolist() == [described, described // 2]
    assert Sift(PAPER_FEATURES).extract(picture).frame[0] == min(side, 320)


@pytest.mark.parametrize("shape", [(300, 400), (151, 233), (40, 400), (23, 21)])
def test_keypoints_are_those_that_opencv_finds(unseen, shape):
    picture = cv2.resize(unseen[0], shape[::-1], interpolation=cv2.INTER_AREA)
    theirs = {each.pt: each for each in cv2.SIFT.create(0, 3, 0.02).detect(picture)}
    ours = find_keypoints(picture, 10_000)
    rows = np.array([(*each.pt, each.size, each.response) for each in theirs.values()])
    misses, nearest = KDTree(rows[:, :3]).query(np.column_stack([ours.points, ours.sizes]))
    assert abs(len(misses) - len(theirs)) <= len(theirs) // 100
    assert np.quantile(misses, 0.99) < 0.01
    assert np.quantile(np.diff(rows[nearest, 3]), 0.99) < 1e-6


@pytest.mark.parametrize("turns", [None, 1, 2, 3])
def test_mirrored_or_turned_features_are_those_of_such_a_picture(unseen, turns):
    features = SIFT.extract(unseen[0])
    foreseen = turned(features, SIFT, turns) if turns else mirrored(features, SIFT)
    real = SIFT.extract(
        np.ascontiguousarray(np.rot90(unseen[0], turns) if turns else unseen[0][:, ::-1])
    )
    distances = np.linalg.norm(foreseen.points[:100, None] - real.points, axis=2)
    partners = SIFT.vectors(real.descriptors[distances.argmin(axis=1)])
    assert foreseen.frame.tolist() == real.frame.tolist()
    assert np.median(distances.min(axis=1)) < 1
    assert np.median((SIFT.vectors(foreseen.descriptors[:100]) * partners).sum(axis=1)) > 0.97


def test_nearest_words_agree_with_brute_force():
    random = np.random.default_rng(0)
    descriptors, codebook = (random.random((count, 128), np.float32) for count in (700, 2000))
    exact = np.array([np.square(codebook - each).sum(axis=1) for each in descriptors])
    ids, distances = nearest_words(descriptors, codebook, 3)
    assert np.allclose(distances, np.sort(exact)[:, :3], atol=1e-3)
    assert np.allclose(distances, np.take_along_axis(exact, ids, axis=1), atol=1e-3)


def test_a_codebook_may_have_more_words_than_descriptors():
    descriptors = np.eye(3, 128, dtype=np.float32)
    codebook = learn_codebook(descriptors, 10, seed=0)
    assert codebook.shape == (10, 128)
    assert nearest_words(descriptors, codebook, 1)[1].max() < 1e-6


def test_a_turn_changes_neither_words_nor_signatures(indexed, unseen):
    descriptors = SIFT.extract(unseen[0]).descriptors
    upright = assign(descriptors, SIFT, indexed.vocabulary, 3, 1)
    sideways = assign(SIFT.turned(descriptors, 1), SIFT, indexed.vocabulary, 3, 1)
    assert (sideways.words == upright.words).mean() > 0.99
    assert (sideways.signatures == upright.signatures).mean() > 0.99
    assert (sideways.turns == (upright.turns + 1) % 4).mean() > 0.99


@pytest.mark.parametrize("count", [0, 1, 40])
def test_a_vocabulary_of_next_to_nothing_still_gives_words(count):
    descriptors = np.random.default_rng(0).integers(0, 255, (50, 128), np.uint8)
    vocabulary = learn_vocabulary(
        [Features(None, None, descriptors[:count], None)], SIFT, DEFAULT.vocabulary, 0
    )
    words = assign(descriptors, SIFT, vocabulary, 4, 8).words
    assert words.shape == (50, 8)
    assert words.max() < len(vocabulary.words)


def test_a_few_descriptors_that_another_processor_rounds_otherwise_move_few_words(indexed):
    photos = list(map(SIFT.extract, indexed.pictures))
    # Rounding may take a descriptor to another cell. Here three are sent to any other.
    for photo, other in zip(photos[:3], photos[-3:], strict=True):
        photo.descriptors[0] = other.descriptors[-1]
    words = learn_vocabulary(photos, SIFT, DEFAULT.vocabulary, 0).words
    _, distances = nearest_words(words, indexed.vocabulary.words, 1)
    assert (distances < 1e-2).mean() > 0.8
