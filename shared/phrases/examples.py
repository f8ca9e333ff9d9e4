"""What one landmark learns from: its own photos, then the background's other photos."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from viewcone.shared.config import PhraseConfig
from viewcone.shared.phrases.background import Background
from viewcone.shared.phrases.encoding import encode, frequencies, word_counts
from viewcone.shared.phrases.topics import fold_in, normalised
from viewcone.shared.phrases.words import PhotoWords

T = TypeVar("T")


def at_most(count: int, photos: Sequence[T]) -> list[T]:
    return [photos[round(at)] for at in np.linspace(0, len(photos) - 1, min(len(photos), count))]


class TrainingExamples:
    """`own` is a (sampled photos,) mask of the background's photos that show this landmark."""

    def __init__(
        self,
        photos: Sequence[PhotoWords],
        background: Background,
        own: np.ndarray,
        config: PhraseConfig,
    ) -> None:
        self.photos = kept = at_most(config.max_photos, photos)
        self._background = background
        self._others = np.flatnonzero(np.logical_not(own))
        self._own_words = word_counts(self.photos, config.words)
        self.positive = np.arange(len(kept) + len(self._others)) < len(kept)

    def word_frequencies(self) -> np.ndarray:
        """P(w|d) as (photos, words)."""
        counts = np.vstack([self._own_words, self._background.word_counts[self._others]])
        return frequencies(counts, counts.sum(axis=1))

    def phrase_frequencies(self, phrases: np.ndarray) -> np.ndarray:
        """P(p|d) as (photos, phrases): shares of all the photo's phrases, not only of these."""
        counts, totals = encode(self.photos, phrases)
        return frequencies(
            np.vstack([counts, self._background.encode(phrases)[self._others]]),
            np.concatenate([totals, self._background.phrase_totals[self._others]]),
        )

    def topic_mixtures(self) -> np.ndarray:
        """P(z|d) as (photos, topics)."""
        own = fold_in(self._own_words, self._background.topic_words)
        return np.vstack([own, normalised(self._background.photo_topics[self._others], 1)])
