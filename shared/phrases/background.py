"""The frozen part that every landmark is measured against: a sample of photos and its topics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewcone.shared.config import PhraseConfig
from viewcone.shared.phrases.encoding import look_up, phrase_histogram, word_counts
from viewcone.shared.phrases.topics import fit_topics, topic_weights
from viewcone.shared.phrases.words import PhotoWords


@dataclass(frozen=True)
class Background:
    """Holds each sampled photo's histograms, so erasing one of them means learning it again."""

    photo_topics: np.ndarray  # (photos, topics) P(d, z)
    topic_words: np.ndarray  # (topics, words) P(w|z)
    topic_weights: np.ndarray  # (topics,) λ(z)
    word_counts: np.ndarray  # (photos, words)
    phrase_totals: np.ndarray  # (photos,)
    # An inverted file, sorted by phrase, so that a landmark reads only its own phrases.
    phrases: np.ndarray  # (entries,) int32
    photos: np.ndarray  # (entries,) uint16
    counts: np.ndarray  # (entries,) float16

    def encode(self, phrases: np.ndarray) -> np.ndarray:
        """(photos, phrases) soft counts."""
        columns, entries = look_up(phrases, self.phrases)
        counts = np.zeros((len(self.word_counts), len(phrases)), np.float32)
        counts[self.photos[entries], columns] = self.counts[entries]
        return counts


def learn_background(
    photos: Sequence[PhotoWords],
    labels: Sequence[object] | np.ndarray,
    config: PhraseConfig,
    seed: int,
) -> Background:
    """From the sampled photos' words and landmarks. Rows keep the order of `photos`."""
    words = word_counts(photos, config.words)
    topics = min(len(set(labels)), config.max_topics)
    photo_topics, topic_words = fit_topics(words, topics, seed)
    phrases, counts = zip(*map(phrase_histogram, photos), strict=True)
    rows = np.repeat(np.arange(len(photos), dtype=np.uint16), [len(each) for each in phrases])
    order = np.argsort(np.concatenate(phrases), kind="stable")
    return Background(
        photo_topics=photo_topics,
        topic_words=topic_words,
        topic_weights=topic_weights(photo_topics) if config.weigh_topics else np.ones(topics),
        word_counts=words,
        phrase_totals=np.array([each.sum() for each in counts], np.float32),
        phrases=np.concatenate(phrases)[order],
        photos=rows[order],
        counts=np.concatenate(counts).astype(np.float16)[order],
    )
