"""The things that a table's row can measure. Equal trials are run once."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from benchmarks.papers import baselines
from benchmarks.papers.kernels import classify
from benchmarks.papers.ransac import WordsWithRansac
from benchmarks.papers.study import SIFT, NotApplicableError, Outcome, Study, sift
from viewcone.shared.config import DEFAULT, PAPER_2014, PhraseConfig
from viewcone.shared.context.place import Place, estimate_place
from viewcone.shared.context.viewcone import in_viewcone, nearby
from viewcone.shared.features.local import Features
from viewcone.shared.photos.tags import Tags
from viewcone.shared.phrases.words import photo_words

Trial = Callable[[Study], Outcome]

_TIMED_EXTRACTIONS = 20


def name_of(trial: Trial) -> str:
    return getattr(trial, "__name__", None) or repr(trial)


@dataclass(frozen=True)
class Bag:
    """As in the papers: one dictionary of so many phrases, which every classifier reads whole."""

    phrases: int
    with_words: bool = False
    selection: str = "phraserank"  # a function of `baselines`
    chooser: PhraseConfig = PAPER_2014  # what the selection sees
    encoding: PhraseConfig = PAPER_2014  # what the classifiers see

    def __call__(self, study: Study) -> Outcome:
        corpus, selection = study.corpus(self.encoding), getattr(baselines, self.selection)
        kernel = study.phrase_kernel(self.encoding, self.chooser, selection, self.phrases)
        mixed = self.encoding.word_weight, self.encoding.phrase_weight
        weights = (1, 0) if not self.phrases else mixed if self.with_words else (0, 1)
        kernels = [kernel] * len(corpus.landmarks)
        return study.outcome(classify(corpus, study.word_kernel(self.encoding), kernels, weights))


@dataclass(frozen=True)
class Preset:
    """`--method paper` or `paper-2012`, told so much of each test photo's tags."""

    settings: PhraseConfig = PAPER_2014
    context: Literal["position", "heading"] | None = None

    def __call__(self, study: Study) -> Outcome:
        places = self._places(study) if self.context else []
        scorer, codebook = study.scorer(self.settings), study.codebook(self.settings.words)

        def scores(features: Features, tags: Tags) -> np.ndarray:
            wording = photo_words(features, SIFT, codebook, self.settings)
            return scorer.scores(wording, self._shortlist(places, tags))

        return _timed(study, scores)

    def _places(self, study: Study) -> list[Place | None]:
        photos = study.photos
        for needed in {"position": ["position"], "heading": ["position", "heading"]}[self.context]:
            if all(getattr(photo.tags, needed) is None for photo in photos.test):
                raise NotApplicableError(f"no test photo has a {needed} in its tags")
        owned = map(photos.photos_of, photos.landmarks)
        places = [estimate_place([photo.tags for photo in own]) for own in owned]
        if not any(places):
            raise NotApplicableError("the training photos' tags place no landmark")
        return places

    def _shortlist(self, places: list[Place | None], tags: Tags) -> np.ndarray | None:
        """Widened where it would leave nothing, as the product's is."""
        if self.context == "heading" and (cone := in_viewcone(places, tags, DEFAULT.context)).any():
            return cone
        return near if self.context and (near := nearby(places, tags)).any() else None


def words_with_ransac(study: Study) -> Outcome:
    labels = study.photos.labels(study.photos.train)
    baseline = WordsWithRansac(study.train, labels, study.codebook(PAPER_2014.words).words)
    return _timed(study, lambda features, _: baseline.scores(features))


@dataclass(frozen=True)
class Extraction:
    milliseconds: np.ndarray


def _timed(study: Study, scores_of: Callable[[Features, Tags], np.ndarray]) -> Outcome:
    """Features are shared, so the time to decode and describe is taken once and added."""

    def extraction() -> Extraction:
        sample = study.photos.test[:: 1 + len(study.test) // _TIMED_EXTRACTIONS]
        started = time.process_time()
        for photo in sample:
            sift(photo.path.read_bytes())
        return Extraction(np.array(_milliseconds_each(started, len(sample))))

    describing = float(study.kept.get(Extraction, extraction, study.photos.digest).milliseconds)
    queries = list(zip(study.test, study.photos.test, strict=True))
    started = time.process_time()
    scores = np.array([scores_of(features, photo.tags) for features, photo in queries])
    return study.outcome(scores, describing + _milliseconds_each(started, len(scores)))


def _milliseconds_each(started: float, count: int) -> float:
    return 1000 * (time.process_time() - started) / count
