"""One landmark's discriminative visual phrases (section 3.1)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewcone.shared.config import PhraseConfig
from viewcone.shared.phrases.background import Background
from viewcone.shared.phrases.candidates import find_candidates
from viewcone.shared.phrases.examples import TrainingExamples
from viewcone.shared.phrases.phraserank import Candidates, phrase_rank
from viewcone.shared.phrases.words import PhotoWords


@dataclass(frozen=True)
class RankedPhrases:
    phrases: np.ndarray  # (n,) int32 ids, best first


def select_phrases(
    photos: Sequence[PhotoWords],
    background: Background,
    own: np.ndarray,
    config: PhraseConfig,
) -> RankedPhrases:
    """The best phrases of the landmark that `photos` show.

    `own` is a (sampled photos,) mask of the background's photos that show this landmark.
    """
    examples = TrainingExamples(photos, background, own, config)
    phrases = find_candidates(examples.photos, config)
    if not len(phrases):
        return RankedPhrases(phrases)
    ranks = phrase_rank(measure_candidates(phrases, examples, background), config)
    best = np.argsort(-ranks, kind="stable")[: config.phrases_per_landmark]
    return RankedPhrases(phrases[best])


def measure_candidates(
    phrases: np.ndarray, examples: TrainingExamples, background: Background
) -> Candidates:
    frequencies = examples.phrase_frequencies(phrases)
    elsewhere = frequencies[~examples.positive]
    one_occurrence = 1 / background.phrase_totals.mean().clip(min=1)
    return Candidates(
        phrases=phrases,
        inside=frequencies[examples.positive].mean(axis=0),
        outside=(elsewhere.sum(axis=0) + one_occurrence) / max(len(elsewhere), 1),
        # Eq. 12 times P(z): Σ P(p|d) P(z|d) P(d).
        phrase_topics=frequencies.T @ examples.topic_mixtures() / len(frequencies),
        word_topics=background.topic_words.T * background.photo_topics.sum(axis=0),
        topic_weights=background.topic_weights,
    )
