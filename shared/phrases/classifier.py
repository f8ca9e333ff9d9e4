"""One landmark against the background: an SVM on χ² of words and of its phrases (eq. 18)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shared.phrases.background import Background
from shared.phrases.examples import Examples
from shared.phrases.kernel import MAP_WIDTH, chi2_map
from shared.phrases.selection import RankedPhrases
from shared.phrases.settings import PhraseSettings
from shared.phrases.wording import Wording


@dataclass(frozen=True)
class Classifier:
    """A hyperplane over `chi2_map` of a photo's frequencies. It keeps no support vectors."""

    word_weights: np.ndarray  # (words, 3) float32
    phrase_weights: np.ndarray  # (the landmark's phrases, 3) float32, best phrase first
    bias: np.ndarray  # (1,) float32


def train_classifier(
    wordings: Sequence[Wording],
    ranked: RankedPhrases,
    background: Background,
    own: np.ndarray,
    settings: PhraseSettings,
) -> Classifier:
    """`own` is a (sampled photos,) mask of the background's photos that show this landmark."""
    examples = Examples(wordings, background, own, settings)
    words = _mapped(examples.word_frequencies())
    phrases = _mapped(examples.phrase_frequencies(ranked.phrases))
    kernel = settings.word_weight * words @ words.T + settings.phrase_weight * phrases @ phrases.T
    duals, bias = _solve(kernel, examples.positive, settings.penalty)
    return Classifier(
        word_weights=(settings.word_weight * duals @ words).reshape(-1, MAP_WIDTH),
        phrase_weights=(settings.phrase_weight * duals @ phrases).reshape(-1, MAP_WIDTH),
        bias=np.array([bias], np.float32),
    )


def _mapped(frequencies: np.ndarray) -> np.ndarray:
    return chi2_map(frequencies).reshape(len(frequencies), -1)


def _solve(kernel: np.ndarray, positive: np.ndarray, penalty: float) -> tuple[np.ndarray, float]:
    """Each photo's signed dual coefficient, and the bias."""
    from sklearn.svm import SVC

    # An empty photo joins the negatives: a lone landmark has no others.
    svm = SVC(C=penalty, kernel="precomputed", class_weight="balanced")
    svm.fit(np.pad(kernel, (0, 1)), np.append(positive, False))
    duals = np.zeros(len(kernel) + 1, np.float32)
    duals[svm.support_] = svm.dual_coef_[0]
    return duals[:-1], float(svm.intercept_[0])
