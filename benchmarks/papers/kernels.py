"""The product's classifiers in their dual form, so that one kernel serves every landmark."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.papers.corpus import Corpus
from viewcone.shared.phrases.classifier import fit_scores
from viewcone.shared.phrases.kernel import chi2_map


@dataclass(frozen=True)
class Kernel:
    """χ² of photos with the training photos. Row and column 0 are the made-up negative's."""

    values: np.ndarray  # (1 + training and test photos, 1 + training photos)
    masses: np.ndarray  # (1 + training and test photos,) the sum of each histogram


def word_kernel(corpus: Corpus, shares: np.ndarray) -> Kernel:
    """Of (photos, bins) frequencies. The made-up negative has all bins alike."""
    return _kernel(corpus, np.pad(shares, [(1, 0), (0, 0)], constant_values=1 / shares.shape[1]))


def phrase_kernel(corpus: Corpus, phrases: np.ndarray) -> Kernel:
    shares = corpus.phrase_frequencies(phrases).toarray(order="C")
    return _kernel(corpus, np.pad(shares, [(1, 0), (0, 0)]))


def classify(
    corpus: Corpus,
    words: Kernel,
    phrases: Sequence[Kernel],
    weights: tuple[float, float],
) -> np.ndarray:
    """(test photos, landmarks) scores, as `train_classifier` and `PhraseScorer` would give them.

    `phrases` has a kernel for each landmark, and `weights` are those of words and of phrases.
    """
    scores = []
    for landmark, kernel in enumerate(phrases):
        own = 1 + np.flatnonzero(corpus.labels == landmark)
        others = 1 + corpus.sample[corpus.labels[corpus.sample] != landmark]
        examples = np.r_[own, others, 0]
        cells = np.ix_(np.r_[examples, 1 + len(corpus.train) : len(words.values)], examples)
        coverage = float(kernel.masses[own].mean()) or 1
        mixed = weights[0] * words.values[cells] + weights[1] / coverage * kernel.values[cells]
        positive = np.arange(len(examples)) < len(own)
        duals, bias = fit_scores(mixed[: len(examples)], positive, corpus.settings.penalty)
        scores.append(mixed[len(examples) :] @ duals + bias)
    return np.column_stack(scores)


def _kernel(corpus: Corpus, shares: np.ndarray) -> Kernel:
    mapped = chi2_map(shares).reshape(len(shares), -1)
    train, test = np.split(mapped, [1 + len(corpus.train)])
    return Kernel(np.vstack([train @ train.T, test @ train.T]), shares.sum(axis=1))
