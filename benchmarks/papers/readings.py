"""Other readings of the papers, and phrases that they did not try, on validation photos."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.svm import SVC

from benchmarks.papers.baselines import frequency, in_turns, phraserank
from benchmarks.papers.harris import harris
from benchmarks.papers.kernels import (
    Fit,
    Kernel,
    classify,
    phrase_kernel,
    sparse_kernel,
    word_kernel,
)
from benchmarks.papers.richer_phrases import directed_pairs, grid_frequencies, pairs, triples
from benchmarks.papers.study import Outcome, Study
from benchmarks.papers.tables import BEST_SIZE, SMALL_CODEBOOK, Row
from benchmarks.papers.trials import Bag, Preset
from viewcone.shared.phrases.classifier import fit_scores
from viewcone.shared.phrases.encoding import frequencies
from viewcone.shared.phrases.settings import PAPER_2014, PhraseSettings

_WEIGHTS = PAPER_2014.word_weight, PAPER_2014.phrase_weight


def harris_keypoints(study: Study) -> Outcome:
    return Preset()(Study(study.photos, study.kept, study.seed, harris))


def queries_left_in(study: Study) -> Outcome:
    """Oxford's lists of good photos include its queries, and the papers don't say they left."""
    photos = replace(study.photos, train=study.photos.train + study.photos.test)
    return Preset()(Study(photos, study.kept, study.seed))


def spatial_pyramid(study: Study) -> Outcome:
    """Half of the words' weight goes to their histograms in a 2×2 grid."""
    corpus, whole = study.corpus(PAPER_2014), study.word_kernel(PAPER_2014)
    photos = zip(corpus.train + corpus.test, study.train + study.test, strict=True)
    grid = word_kernel(corpus, np.array([grid_frequencies(*each, PAPER_2014) for each in photos]))
    return _preset_with(study, replace(whole, values=(whole.values + grid.values) / 2), fit_scores)


def chosen_by_frequency(study: Study) -> Outcome:
    corpus, count = study.corpus(PAPER_2014), PAPER_2014.phrases_per_landmark
    kernels = [phrase_kernel(corpus, each[:count]) for each in frequency(corpus)]
    return study.outcome(classify(corpus, study.word_kernel(PAPER_2014), kernels, _WEIGHTS))


@dataclass(frozen=True)
class RawMargins:
    class_weight: Literal["balanced"] | None

    def __call__(self, study: Study) -> Outcome:
        return _preset_with(study, study.word_kernel(PAPER_2014), self._fit)

    def _fit(
        self, kernel: np.ndarray, positive: np.ndarray, penalty: float
    ) -> tuple[np.ndarray, float]:
        svm = SVC(C=penalty, kernel="precomputed", class_weight=self.class_weight)
        svm.fit(kernel, positive)
        duals = np.zeros(len(kernel))
        duals[svm.support_] = svm.dual_coef_[0]
        return duals, float(svm.intercept_[0])


@dataclass(frozen=True)
class OneSvm:
    """The likeliest of the papers' own: one against one, unbalanced, on exp(−χ²/mean)."""

    word_weight: float

    def __call__(self, study: Study) -> Outcome:
        corpus = study.corpus(PAPER_2014)
        dictionary = in_turns(study.ranked(PAPER_2014, phraserank), BEST_SIZE)
        phrases = corpus.phrase_frequencies(dictionary).toarray()
        parts = corpus.word_frequencies, frequencies(phrases, phrases.sum(axis=1))
        count = len(corpus.train)
        gaps = [-additive_chi2_kernel(each, each[:count]) for each in parts]
        mixed = self.word_weight * gaps[0] + (1 - self.word_weight) * gaps[1]
        kernel = np.exp(-mixed / mixed[:count].mean())
        svm = SVC(C=PAPER_2014.penalty, kernel="precomputed").fit(kernel[:count], corpus.labels)
        # It names one landmark and ranks no others.
        return study.outcome(np.eye(len(corpus.landmarks))[svm.predict(kernel[count:])])


@dataclass(frozen=True)
class Unselected:
    """Every phrase of a kind, hard encoded, with no words beside them."""

    kind: Literal["pairs", "directed pairs", "triples"]
    settings: PhraseSettings

    def __call__(self, study: Study) -> Outcome:
        kinds = {"pairs": pairs, "directed pairs": directed_pairs, "triples": triples}
        corpus = study.corpus(self.settings)
        photos = zip(corpus.train + corpus.test, study.train + study.test, strict=True)
        kernel = sparse_kernel(corpus, [kinds[self.kind](*each) for each in photos])
        return study.outcome(classify(corpus, kernel, [kernel] * len(corpus.landmarks), (0, 1)))


def _preset_with(study: Study, words: Kernel, fit: Fit) -> Outcome:
    corpus = study.corpus(PAPER_2014)
    return study.outcome(classify(corpus, words, study.own_kernels, _WEIGHTS, fit))


_PRODUCT = "--method paper"
READINGS = [
    Row(_PRODUCT, Preset()),
    Row("raw margins", RawMargins("balanced"), _PRODUCT),
    Row("raw margins, no class balance", RawMargins(None), _PRODUCT),
    Row("Harris keypoints", harris_keypoints, _PRODUCT),
    Row("spatial pyramid", spatial_pyramid, _PRODUCT),
    Row("queries left in training", queries_left_in, _PRODUCT),
    Row("chosen by frequency", chosen_by_frequency, _PRODUCT),
    Row("one SVM, words", OneSvm(1), _PRODUCT),
    Row(f"one SVM, {BEST_SIZE} phrases", OneSvm(0), "one SVM, words"),
    Row("one SVM, both", OneSvm(PAPER_2014.word_weight), "one SVM, words"),
    Row("words alone", Bag(0), _PRODUCT),
    Row(f"{BEST_SIZE} phrases alone", Bag(BEST_SIZE), _PRODUCT),
    Row("all pairs, 1200 words", Unselected("pairs", PAPER_2014), _PRODUCT),
    Row("with their direction", Unselected("directed pairs", PAPER_2014), "all pairs, 1200 words"),
    Row("all pairs, 300 words", Unselected("pairs", SMALL_CODEBOOK), _PRODUCT),
    Row("all triples, 300 words", Unselected("triples", SMALL_CODEBOOK), "all pairs, 300 words"),
]
