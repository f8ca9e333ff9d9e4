"""A set's photos in the words of one codebook, with all that the variants share."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from viewcone.shared.config import PhraseConfig
from viewcone.shared.phrases.background import Background, learn_background
from viewcone.shared.phrases.candidates import find_candidates
from viewcone.shared.phrases.encoding import (
    frequencies,
    phrase_histogram,
    phrase_words,
    word_counts,
)
from viewcone.shared.phrases.examples import TrainingExamples
from viewcone.shared.phrases.phraserank import Candidates
from viewcone.shared.phrases.selection import measure_candidates
from viewcone.shared.phrases.words import PhotoWords


@dataclass(frozen=True, eq=False)
class Corpus:
    """Only `test` holds test photos. Landmarks are numbered from 0."""

    train: list[PhotoWords]
    labels: np.ndarray  # (training photos,)
    test: list[PhotoWords]
    sample: np.ndarray  # the background's photos, as indices into `train`
    settings: PhraseConfig
    seed: int

    @property
    def landmarks(self) -> range:
        return range(self.labels.max() + 1)

    @cached_property
    def background(self) -> Background:
        sampled = [self.train[index] for index in self.sample]
        return learn_background(sampled, self.labels[self.sample], self.settings, self.seed)

    def lesson(self, landmark: int) -> tuple[list[PhotoWords], np.ndarray]:
        """A landmark's photos, and the mask of the background's photos that show it."""
        own = np.flatnonzero(self.labels == landmark)
        return [self.train[index] for index in own], self.labels[self.sample] == landmark

    @cached_property
    def candidates(self) -> list[Candidates]:
        """Each landmark's."""
        measured = []
        for wordings, own in map(self.lesson, self.landmarks):
            examples = TrainingExamples(wordings, self.background, own, self.settings)
            phrases = find_candidates(examples.photos, self.settings)
            measured.append(measure_candidates(phrases, examples, self.background))
        return measured

    @cached_property
    def word_frequencies(self) -> np.ndarray:
        """P(w|d) as (photos, words): the training photos, then the test photos."""
        counts = word_counts(self.train + self.test, self.settings.words)
        return frequencies(counts, counts.sum(axis=1))

    def phrase_frequencies(self, phrases: np.ndarray) -> sparse.csc_array:
        """P(p|d) as (photos, phrases), in the same order of photos."""
        return self._all_phrases[:, self._columns(phrases)]

    def by_landmark(self, shares: np.ndarray | sparse.csc_array) -> np.ndarray:
        """(n, landmarks) means of (photos, n) frequencies over each one's training photos."""
        members = self.labels[:, None] == np.array(self.landmarks)
        return shares[: len(self.train)].T @ (members / members.sum(axis=0))

    def hardened(self, settings: PhraseConfig) -> "Corpus":
        """What `photo_words` gives with one word a keypoint, without quantising again."""
        train, test = list(map(_hard, self.train)), list(map(_hard, self.test))
        return replace(self, train=train, test=test, settings=settings)

    @cached_property
    def _all_phrases(self) -> sparse.csc_array:
        phrases, counts = zip(*map(phrase_histogram, self.train + self.test), strict=True)
        shares = np.concatenate([each / each.sum() for each in counts])
        starts = np.cumsum([0, *map(len, phrases)])
        shape = len(phrases), self.settings.words**2
        columns = self._columns(np.concatenate(phrases))
        return sparse.csr_array((shares, columns, starts), shape).tocsc()

    def _columns(self, phrases: np.ndarray) -> np.ndarray:
        first, second = phrase_words(phrases)
        return first * self.settings.words + second


def _hard(wording: PhotoWords) -> PhotoWords:
    return PhotoWords(wording.words[:, :1], np.ones_like(wording.weights[:, :1]), wording.pairs)
