"""One set under one seed. Whatever two variants have in common is computed once."""

from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np

from benchmarks.papers.baselines import Selection, in_turns, phraserank
from benchmarks.papers.cache import Cache
from benchmarks.papers.corpus import Corpus
from benchmarks.papers.kernels import Kernel, phrase_kernel, word_kernel
from benchmarks.papers.photo_set import Photo, PhotoSet
from viewcone.shared.config import PAPER_2014, PAPER_FEATURES, PhraseConfig
from viewcone.shared.errors import BadInputError, UnreadablePhotoError
from viewcone.shared.features.local import Features, describe
from viewcone.shared.features.sift import Sift
from viewcone.shared.groups import taking_turns
from viewcone.shared.phrases.classifier import train_classifier
from viewcone.shared.phrases.dictionary import build_dictionary
from viewcone.shared.phrases.scorer import PhraseScorer
from viewcone.shared.phrases.selection import RankedPhrases
from viewcone.shared.phrases.words import Codebook, learn_words, photo_words

SIFT = Sift(PAPER_FEATURES)


@dataclass(frozen=True)
class Outcome:
    places: np.ndarray  # (test photos,) where the right landmark came, 0 being first
    milliseconds: np.ndarray  # () of CPU for a query, or NaN if not timed


class NotApplicableError(Exception):
    """The set lacks what a variant needs. The message is the reason."""


def sift(photo: bytes) -> Features:
    return describe(photo, SIFT)


class Study:
    def __init__(self, photos: PhotoSet, kept: Cache, seed: int) -> None:
        self.photos, self.kept, self.seed = photos, kept, seed
        self._labels = photos.labels(photos.train)
        self._sample = np.sort(taking_turns(self._labels, seed)[: PAPER_2014.sample_photos])
        # Each study has its own memory, which goes when it does.
        self.codebook, self.corpus = cache(self._codebook), cache(self._corpus)
        self.ranked, self.scorer = cache(self._ranked), cache(self._scorer)
        self.word_kernel, self.phrase_kernel = cache(self._word_kernel), cache(self._phrase_kernel)

    @cached_property
    def train(self) -> list[Features]:
        return list(map(self._features, self.photos.train))

    @cached_property
    def test(self) -> list[Features]:
        return list(map(self._features, self.photos.test))

    def outcome(self, scores: np.ndarray, milliseconds: float = np.nan) -> Outcome:
        """Of (test photos, landmarks) scores. A tie counts against the right landmark."""
        right = scores[np.arange(len(scores)), self.photos.labels(self.photos.test)]
        return Outcome((~(scores < right[:, None])).sum(axis=1) - 1, np.array(milliseconds))

    def shares(self, settings: PhraseConfig) -> list[np.ndarray]:
        """Each landmark's own phrases, as the product keeps them."""
        ranked = self.ranked(settings, phraserank)
        return [phrases[: settings.phrases_per_landmark] for phrases in ranked]

    def _features(self, photo: Photo) -> Features:
        def extract() -> Features:
            try:
                return sift(photo.path.read_bytes())
            except UnreadablePhotoError as error:
                raise BadInputError(f"{photo.path}: {error}") from None

        return self.kept.get(Features, extract, photo.id)

    def _codebook(self, words: int) -> Codebook:
        def learn() -> Codebook:
            sample = [self.train[index] for index in self._sample]
            return learn_words(sample, SIFT, PhraseConfig(words=words), self.seed)

        inputs = self.photos.digest, words, self.seed
        return self.kept.get(Codebook, learn, *inputs)

    def _corpus(self, settings: PhraseConfig) -> Corpus:
        if settings.soft_words == 1:
            return self.corpus(PhraseConfig(words=settings.words)).hardened(settings)
        word = partial(
            photo_words, extractor=SIFT, codebook=self.codebook(settings.words), config=settings
        )
        train, test = list(map(word, self.train)), list(map(word, self.test))
        return Corpus(train, self._labels, test, self._sample, settings, self.seed)

    def _ranked(self, settings: PhraseConfig, selection: Selection) -> list[np.ndarray]:
        return selection(self.corpus(settings))

    def _word_kernel(self, settings: PhraseConfig) -> Kernel:
        return word_kernel(self.corpus(settings), self.corpus(settings).word_frequencies)

    def _phrase_kernel(
        self, encoding: PhraseConfig, chooser: PhraseConfig, selection: Selection, size: int
    ) -> Kernel:
        dictionary = in_turns(self.ranked(chooser, selection), size) if size else np.empty(0, int)
        return phrase_kernel(self.corpus(encoding), dictionary)

    def _scorer(self, settings: PhraseConfig) -> PhraseScorer:
        """The model that `viewcone train` builds with these settings."""
        corpus = self.corpus(settings)
        selections = list(map(RankedPhrases, self.shares(settings)))
        classifiers = []
        for landmark, ranked in enumerate(selections):
            wordings, own = corpus.lesson(landmark)
            classifiers.append(train_classifier(wordings, ranked, corpus.background, own, settings))
        return PhraseScorer(build_dictionary(classifiers), classifiers)
