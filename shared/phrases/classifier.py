"""One landmark against the background: an SVM on χ² of words and of its phrases (eq. 18)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewcone.shared.config import PhraseConfig
from viewcone.shared.phrases.background import Background
from viewcone.shared.phrases.examples import TrainingExamples
from viewcone.shared.phrases.kernel import MAP_WIDTH, chi2_map
from viewcone.shared.phrases.selection import RankedPhrases
from viewcone.shared.phrases.words import PhotoWords

# How far real photos scatter along a unit normal, and how many negatives that belief is worth.
_USUAL_SPREAD = 0.03
_USUAL_SPREAD_PHOTOS = 10


@dataclass(frozen=True)
class Classifier:
    """A hyperplane over `chi2_map` of a photo's frequencies. It keeps no support vectors.

    It scores a photo in standard deviations above the photos of other landmarks.
    """

    phrases: np.ndarray  # (n,) int32: the landmark's own, best first
    word_weights: np.ndarray  # (words, 3) float32
    phrase_weights: np.ndarray  # (n, 3) float32
    bias: np.ndarray  # (1,) float32


def train_classifier(
    photos: Sequence[PhotoWords],
    ranked: RankedPhrases,
    background: Background,
    own: np.ndarray,
    config: PhraseConfig,
) -> Classifier:
    """`own` is a (sampled photos,) mask of the background's photos that show this landmark."""
    examples = TrainingExamples(photos, background, own, config)
    words, phrases = examples.word_frequencies(), examples.phrase_frequencies(ranked.phrases)
    if not words[examples.positive].any():  # blank photos would teach it to claim all that is odd
        return Classifier(
            ranked.phrases[:0], _zeros(config.words), _zeros(0), np.zeros(1, np.float32)
        )

    # These phrases are a small part of any photo. Their kernel must be as large as the words'
    # on the landmark's own photos, or its weight of 0.75 would be that in name only.
    coverage = float(phrases[examples.positive].sum(axis=1).mean())
    word_weight, phrase_weight = config.word_weight, config.phrase_weight / (coverage or 1)

    # One more negative, which has all words alike and no phrase: a lone landmark has no other.
    words = _mapped(np.pad(words, [(0, 1), (0, 0)], constant_values=1 / config.words))
    phrases = _mapped(np.pad(phrases, [(0, 1), (0, 0)]))
    positive = np.append(examples.positive, False)

    kernel = word_weight * (words @ words.T) + phrase_weight * (phrases @ phrases.T)
    duals, bias = fit_scores(kernel, positive, config.penalty)
    return Classifier(
        phrases=ranked.phrases,
        word_weights=word_weight * (duals @ words).reshape(-1, MAP_WIDTH),
        phrase_weights=phrase_weight * (duals @ phrases).reshape(-1, MAP_WIDTH),
        bias=np.array([bias], np.float32),
    )


def fit_scores(
    kernel: np.ndarray, positive: np.ndarray, penalty: float
) -> tuple[np.ndarray, float]:
    """(photos,) duals and a bias: a photo scores its kernel with these photos @ duals + bias."""
    return _standardised(_fit_svm(kernel, positive, penalty), kernel, ~positive)


def _zeros(bins: int) -> np.ndarray:
    return np.zeros((bins, MAP_WIDTH), np.float32)


def _mapped(frequencies: np.ndarray) -> np.ndarray:
    return chi2_map(frequencies).reshape(len(frequencies), -1)


def _fit_svm(kernel: np.ndarray, positive: np.ndarray, penalty: float) -> np.ndarray:
    """(photos,) signed dual coefficients."""
    from sklearn.svm import SVC  # slow to import, and queries never need it

    svm = SVC(C=penalty, kernel="precomputed", class_weight="balanced").fit(kernel, positive)
    duals = np.zeros(len(kernel), np.float32)
    duals[svm.support_] = svm.dual_coef_[0]
    return duals


def _standardised(
    duals: np.ndarray, kernel: np.ndarray, negative: np.ndarray
) -> tuple[np.ndarray, float]:
    """The duals and bias under which unseen negatives score about 0 ± 1.

    Raw margins cannot be compared between SVMs: the landmark with the most photos would win.
    Training pushes each negative away, so its own pull on its score is taken out first.
    """
    margins = kernel @ duals
    pulls = duals * (kernel.diagonal() - kernel[:, negative].mean(axis=1))
    unseen = (margins - pulls)[negative]
    usual_variance = _USUAL_SPREAD**2 * max(duals @ margins, 1)  # duals · margins is ‖w‖²
    variance = np.average(
        [unseen.var(), usual_variance], weights=[len(unseen), _USUAL_SPREAD_PHOTOS]
    )
    spread = float(np.sqrt(variance))
    return duals / spread, -float(unseen.mean()) / spread
