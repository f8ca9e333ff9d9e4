"""The experiments' short cuts give what the product gives, and keep test photos out."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.papers.baselines import contextual, graph_based, phraserank
from benchmarks.papers.cache import Cache
from benchmarks.papers.kernels import classify, phrase_kernel
from benchmarks.papers.photo_set import read_photo_set
from benchmarks.papers.ransac import inliers
from benchmarks.papers.study import SIFT, Study
from viewcone.shared.config import PAPER_2012, PAPER_2014
from viewcone.shared.errors import BadInputError
from viewcone.shared.phrases.selection import select_phrases
from viewcone.shared.phrases.words import photo_words


@pytest.fixture(scope="module")
def study(town, tmp_path_factory):
    return Study(read_photo_set(town), Cache(tmp_path_factory.mktemp("cache")), seed=0)


def test_shared_kernels_score_as_the_products_classifiers_do(study):
    corpus, scorer = study.corpus(PAPER_2014), study.scorer(PAPER_2014)
    kernels = [phrase_kernel(corpus, phrases) for phrases in study.shares(PAPER_2014)]
    scores = classify(corpus, study.word_kernel(PAPER_2014), kernels, (0.25, 0.75))
    assert scores == pytest.approx(np.array(list(map(scorer.scores, corpus.test))), abs=0.02)


def test_phraserank_picks_the_products_phrases(study):
    corpus = study.corpus(PAPER_2014)
    wordings, own = corpus.lesson(1)
    ranked = select_phrases(wordings, corpus.background, own, PAPER_2014)
    assert study.shares(PAPER_2014)[1].tolist() == ranked.phrases.tolist()


def test_hardened_words_are_those_of_hard_encoding(study):
    hardened = study.corpus(PAPER_2012).test[0]
    direct = photo_words(study.test[0], SIFT, study.codebook(PAPER_2012.words), PAPER_2012)
    np.testing.assert_equal(vars(hardened), vars(direct))


@pytest.mark.parametrize("selection", [phraserank, contextual, graph_based])
def test_selection_does_not_depend_on_test_photos(study, selection):
    corpus = study.corpus(PAPER_2014)
    np.testing.assert_equal(selection(corpus), selection(replace(corpus, test=corpus.test[:1])))


def test_a_tie_or_an_excluded_landmark_is_not_a_hit(study):
    scores = np.eye(4)
    scores[1], scores[2, 2] = 0, -np.inf
    assert study.outcome(scores).places.tolist() == [0, 3, 3, 0]


def test_ransac_counts_only_matches_that_agree_on_a_map(study):
    photo = study.train[0]
    scattered = np.random.default_rng(0).permutation(photo.points)
    assert inliers(photo, replace(photo, points=photo.points / 2 + 9)) == len(photo.points)
    assert inliers(photo, replace(photo, points=scattered)) < len(photo.points) / 10


@pytest.mark.parametrize(
    ("folder", "content", "cause"),
    [
        (None, None, "is also the training photo"),
        ("Elsewhere", None, "its landmark has no training photo"),
        (None, b"\xff\xd8\xff", "added.jpg"),
    ],
)
def test_a_faulty_set_is_refused_with_its_cause(study, tmp_path, folder, content, cause):
    photo, copy = study.photos.train[0], shutil.copytree(study.photos.folder, tmp_path / "set")
    added = copy / "test" / (folder or photo.landmark) / "added.jpg"
    added.parent.mkdir(exist_ok=True)
    added.write_bytes(content or photo.path.read_bytes())
    with pytest.raises(BadInputError, match=cause):
        read_photo_set(copy)
