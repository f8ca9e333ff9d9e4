"""All the steps together, on synthetic features.

Every landmark has the same kinds of feature, and differs only in which stand side by side.
Words cannot tell such landmarks apart. Phrases can.
"""

import subprocess
import sys
from dataclasses import astuple

import numpy as np
import pytest
from sklearn.kernel_approximation import AdditiveChi2Sampler

from viewcone.shared.config import PAPER_2012, PAPER_2014
from viewcone.shared.features.extractors import DEFAULT_EXTRACTOR as SIFT
from viewcone.shared.features.local import Features
from viewcone.shared.phrases.background import learn_background
from viewcone.shared.phrases.classifier import Classifier, train_classifier
from viewcone.shared.phrases.dictionary import build_dictionary
from viewcone.shared.phrases.encoding import encode, phrase_ids, word_counts
from viewcone.shared.phrases.kernel import chi2_map
from viewcone.shared.phrases.scorer import PhraseScorer
from viewcone.shared.phrases.scorer import confidences as softmax
from viewcone.shared.phrases.selection import select_phrases
from viewcone.shared.phrases.words import Codebook, learn_words, photo_words

pytestmark = pytest.mark.filterwarnings("error")

KINDS = np.random.default_rng(0).integers(0, 16, (80, 128)) ** 2
CODEBOOK = Codebook(SIFT.vectors(KINDS))
SETTINGS = PAPER_2014.model_copy(update={"words": len(KINDS)})
LANDMARK_PAIRS = 30  # then as many pairs of clutter


def confidences(scores):
    return softmax(scores, SETTINGS)


def features(landmark, view, keypoints=None):
    random = np.random.default_rng([landmark, view, 1])
    facade = np.random.default_rng(landmark).permutation(2 * LANDMARK_PAIRS)
    kinds = np.concatenate([facade, random.integers(0, len(KINDS), len(facade))])[:keypoints]
    order = np.arange(len(kinds))
    return Features(
        points=np.column_stack([order // 2 * 100, order % 2]).astype(np.float32),
        sizes=np.ones(len(kinds), np.float32),
        descriptors=(KINDS[kinds] + random.integers(0, 20, (len(kinds), 128))).astype(np.uint8),
        frame=np.array([6000, 2]),
    )


def photo(landmark, view, keypoints=None, settings=SETTINGS):
    return photo_words(features(landmark, view, keypoints), SIFT, CODEBOOK, settings)


def albums(sizes, settings=SETTINGS):
    return [
        [photo(landmark, view, settings=settings) for view in range(size)]
        for landmark, size in enumerate(sizes)
    ]


def train(albums, frozen=None, settings=SETTINGS):
    """Only the first `frozen` landmarks are in the background."""
    labels = np.repeat(np.arange(len(albums[:frozen])), [len(each) for each in albums[:frozen]])
    sample = [wording for album in albums[:frozen] for wording in album]
    background = learn_background(sample, labels, settings, seed=0)
    selections, classifiers = [], []
    for landmark, album in enumerate(albums):
        own = labels == landmark
        selections.append(select_phrases(album, background, own, settings))
        classifiers.append(train_classifier(album, selections[-1], background, own, settings))
    return build_dictionary(classifiers), classifiers


def answers(scorer, landmarks, settings=SETTINGS):
    return [scorer.scores(photo(each, 99, settings=settings)).argmax() for each in range(landmarks)]


@pytest.fixture(scope="module")
def model():
    return train(albums([4] * 6))


@pytest.fixture(scope="module")
def scorer(model):
    return PhraseScorer(*model)


@pytest.mark.parametrize("preset", [PAPER_2014, PAPER_2012], ids=["2014", "2012"])
@pytest.mark.parametrize("sizes", [[1] * 6, [4] * 6, [40, 1, 2, 1, 9, 3]], ids=str)
def test_unseen_views_are_recognised(preset, sizes):
    settings = preset.model_copy(update={"words": len(KINDS)})
    scorer = PhraseScorer(*train(albums(sizes, settings), settings=settings))
    assert answers(scorer, 6, settings) == list(range(6))


def test_the_best_phrases_are_the_facade_and_not_the_clutter(model):
    _, classifiers = model
    facade = phrase_ids(*np.random.default_rng(2).permutation(2 * LANDMARK_PAIRS).reshape(-1, 2).T)
    assert np.isin(classifiers[2].phrases[:15], facade).all()


def test_a_landmark_that_comes_after_freezing_is_recognised_and_changes_no_other_score(scorer):
    grown = PhraseScorer(*train(albums([4] * 7), frozen=6))
    assert answers(grown, 7) == list(range(7))
    assert grown.scores(photo(1, 99))[:6] == pytest.approx(scorer.scores(photo(1, 99)), abs=1e-4)


def test_photos_past_the_cap_are_thinned_evenly():
    capped, given = SETTINGS.model_copy(update={"max_photos": 3}), albums([3, 3, 9])
    _, thinned = train(given, frozen=2, settings=capped)
    _, expected = train([*given[:2], given[2][::4]], frozen=2)
    assert np.array_equal(thinned[2].phrase_weights, expected[2].phrase_weights)


def test_a_score_is_the_hyperplane_applied_to_the_histograms(model, scorer):
    (_, classifiers), query = model, photo(3, 99)
    words = word_counts([query], len(KINDS))[0]
    for landmark, classifier in enumerate(classifiers):
        (counts,), (total,) = encode([query], classifiers[landmark].phrases)
        expected = classifier.bias[0] + np.vdot(classifier.phrase_weights, chi2_map(counts / total))
        expected += np.vdot(classifier.word_weights, chi2_map(words / words.sum()))
        assert scorer.scores(query)[landmark] == pytest.approx(expected, abs=1e-3)


def test_context_drops_landmarks_and_leaves_the_others_scores_alone(scorer):
    query, nearby = photo(3, 99), np.array([True, False, False, True, False, True])
    expected = np.where(nearby, scorer.scores(query), -np.inf)
    assert scorer.scores(query, nearby) == pytest.approx(expected, abs=1e-4)
    assert confidences(scorer.scores(query, np.zeros(6, bool))).tolist() == [0] * 6


def test_strangers_score_near_zero_and_known_views_get_confidence(scorer):
    strangers = np.array([scorer.scores(photo(landmark, 0)) for landmark in range(100, 130)])
    assert abs(strangers.mean()) < 1
    assert 0.5 < strangers.std() < 2
    assert confidences(scorer.scores(photo(3, 99)))[3] > 0.95


def test_the_strongest_voters_lie_on_the_facade(scorer):
    pairs = scorer.voters(photo(3, 99), 3, count=10)
    assert pairs.shape == (10, 2)
    assert pairs.max() < 2 * LANDMARK_PAIRS


@pytest.mark.parametrize("photos", [1, 5])
def test_a_lone_landmark_scores_its_own_views_above_strangers(photos):
    scorer = PhraseScorer(*train(albums([photos])))
    assert scorer.scores(photo(0, 99))[0] > scorer.scores(photo(1, 0))[0] + 3


@pytest.mark.parametrize("keypoints", [0, 1, 2])
def test_nearly_blank_photos_train_and_take_no_other_landmarks_views(keypoints):
    blank = photo(9, 0, keypoints)
    given = [*albums([3] * 3), [blank]]
    given[0].append(blank)
    assert answers(PhraseScorer(*train(given)), 3) == [0, 1, 2]
    assert np.isfinite(PhraseScorer(*train([[blank]])).scores(photo(0, 0))).all()


def test_a_blank_query_speaks_for_no_landmark(scorer):
    blank = photo(0, 0, keypoints=0)
    assert scorer.scores(blank).tolist() == [0] * 6
    assert confidences(scorer.scores(blank)).max() < 0.1
    assert scorer.voters(blank, 0).shape == (0, 2)


def test_a_landmark_with_only_blank_photos_scores_nothing():
    scorer = PhraseScorer(*train([*albums([3] * 3), [photo(9, 0, keypoints=0)]]))
    assert scorer.scores(photo(50, 0))[3] == 0


def test_the_same_photos_and_seed_give_the_same_bytes(model):
    dictionary, classifiers = train(albums([4] * 6))
    for first, second in zip([dictionary, *classifiers], [model[0], *model[1]], strict=True):
        assert all(map(np.array_equal, astuple(first), astuple(second)))
    assert np.array_equal(
        *(learn_words([features(0, 0)], SIFT, SETTINGS, seed=1).words for _ in range(2))
    )


def test_the_dictionary_is_the_union_and_keeps_each_share_in_order():
    shares = [[9, 4], [], [4, 1, 7]]
    dictionary = build_dictionary(Classifier(np.array(it, np.int32), *[None] * 3) for it in shares)
    assert dictionary.phrases.tolist() == [1, 4, 7, 9]


def test_the_feature_map_is_scikit_learns_and_gives_the_chi2_kernel():
    histograms = np.random.default_rng(0).dirichlet(np.ones(50), 2)
    histograms[0, :5] = 0
    mapped = chi2_map(histograms)
    expected = AdditiveChi2Sampler(sample_steps=2).fit_transform(histograms)
    assert mapped.transpose(0, 2, 1).reshape(2, -1) == pytest.approx(expected, abs=1e-6)
    kernel = (2 * histograms.prod(axis=0) / histograms.sum(axis=0)).sum()
    assert np.vdot(*mapped) == pytest.approx(kernel, rel=0.1)


def test_queries_do_not_import_scikit_learn():
    check = "import sys, viewcone.shared.phrases.scorer; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
