"""What phrases can do for the default recogniser, on validation photos."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from benchmarks.papers.baselines import phraserank
from benchmarks.papers.signed_phrases import SignedPhrases
from benchmarks.papers.study import Outcome, Study
from benchmarks.papers.tables import Row
from viewcone.shared.features.extraction import describe
from viewcone.shared.features.local import MATCHING_RECIPE, Features
from viewcone.shared.features.turns import turned
from viewcone.shared.matching.calibration import SHIPPED
from viewcone.shared.matching.fusion import Clues, rank
from viewcone.shared.matching.labels import Labels
from viewcone.shared.matching.rows import Query, index_rows, prepare_query
from viewcone.shared.matching.search import Found, References, search
from viewcone.shared.matching.vocabulary import Vocabulary, learn_vocabulary
from viewcone.shared.models.manifest import Method
from viewcone.shared.phrases.encoding import look_up, phrase_ids
from viewcone.shared.phrases.wording import Wording, word_photo
from viewcone.shared.training.blueprint import PHRASE_SETTINGS

Keeping = Literal["PhraseRank", "strength", "chance"]

_SETTINGS = PHRASE_SETTINGS[Method.DEFAULT]


def matching_sift(photo: bytes) -> Features:
    return describe(photo, MATCHING_RECIPE)


class Parts:
    """The default's parts for one study. No calibration: it does not bear on the ranking."""

    def __init__(self, study: Study) -> None:
        self.study = Study(study.photos, study.kept, study.seed, matching_sift)
        self.labels = Labels(study.photos.labels(study.photos.train), len(study.photos.landmarks))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        pooled = np.concatenate([each.descriptors for each in self.study.train])
        return learn_vocabulary(pooled, self.study.seed)

    @cached_property
    def queries(self) -> list[Query]:
        return [prepare_query(each, self.vocabulary) for each in self.study.test]

    @cached_property
    def found(self) -> list[Found]:
        return self.searched(self.study.train)

    @cached_property
    def upright(self) -> list[tuple[Wording, Features]]:
        """The queries, turned as the search found them."""
        pairs = zip(self.study.test, self.found, strict=True)
        upright = [turned(features, -found.turns) for features, found in pairs]
        codebook = self.study.codebook(_SETTINGS.words)
        return [(word_photo(each, codebook, _SETTINGS), each) for each in upright]

    @cached_property
    def signed_scores(self) -> list[np.ndarray]:
        """(photos,) for each query."""
        photos = list(zip(self.study.corpus(_SETTINGS).train, self.study.train, strict=True))
        codebook = self.study.codebook(_SETTINGS.words)
        index = SignedPhrases(photos, codebook, self.vocabulary.projection)
        return [index.scores(*query) for query in self.upright]

    def searched(self, train: list[Features]) -> list[Found]:
        rows = [index_rows(each, self.vocabulary) for each in train]
        references = References(rows, len(self.vocabulary.words))
        return [search(references, query, self.labels) for query in self.queries]

    def ranked(self, clues: list[Clues]) -> Outcome:
        present = self.labels.photo_counts() > 0
        orders = [rank(each, present, SHIPPED).classes for each in clues]
        return self.study.outcome(-np.argsort(orders, axis=1))


_parts = lru_cache(1)(Parts)


def _clues(found: Found) -> Clues:
    blank = np.zeros(found.labels.classes)
    return Clues(found.geometry(), found.kernel(), blank, blank, blank)


def without_phrases(study: Study) -> Outcome:
    parts = _parts(study)
    return parts.ranked(list(map(_clues, parts.found)))


def with_phrases(study: Study) -> Outcome:
    parts = _parts(study)
    scorer = parts.study.scorer(_SETTINGS)
    scores = [np.append(scorer.scores(wording), -np.inf) for wording, _ in parts.upright]
    pairs = zip(parts.found, scores, strict=True)
    return parts.ranked([replace(_clues(found), phrases=each) for found, each in pairs])


@dataclass(frozen=True)
class Kernels:
    """The match kernel of single words, of signed phrases, or the sum of both."""

    words: bool
    phrases: bool
    verified: bool

    def __call__(self, study: Study) -> Outcome:
        parts, clues = _parts(study), []
        for found, signed in zip(parts.found, parts.signed_scores, strict=True):
            kernels = found.kernel(), replace(found, scores=signed[:, None]).kernel()
            words, phrases = (each / (each.max() or 1) for each in kernels)
            kernel = self.words * words + self.phrases * phrases
            geometry = self.verified * found.geometry()
            clues.append(replace(_clues(found), kernel=kernel, geometry=geometry))
        return parts.ranked(clues)


@dataclass(frozen=True)
class SmallerIndex:
    """Each reference photo keeps a share of its features."""

    share: float
    by: Keeping

    def __call__(self, study: Study) -> Outcome:
        parts, kept = _parts(study), []
        for photo, features in enumerate(parts.study.train):
            order = self._order(parts.study, photo)
            best = order[: round(self.share * len(order))]
            arrays = features.points, features.sizes, features.descriptors
            kept.append(Features(*(each[best] for each in arrays), features.frame))
        return parts.ranked(list(map(_clues, parts.searched(kept))))

    def _order(self, study: Study, photo: int) -> np.ndarray:
        count = len(study.train[photo].points)
        if self.by == "strength":
            return np.arange(count)
        if self.by == "chance":
            return np.random.default_rng([study.seed, photo]).permutation(count)
        corpus = study.corpus(_SETTINGS)
        ranked = study.ranked(_SETTINGS, phraserank)[corpus.labels[photo]]
        return np.argsort(_best_places(corpus.train[photo], ranked), kind="stable")


def _best_places(wording: Wording, ranked: np.ndarray) -> np.ndarray:
    """(keypoints,) the best place in `ranked` of any phrase that each keypoint is part of."""
    by_id = np.argsort(ranked)
    pairs, entries = look_up(phrase_ids(*wording.words[wording.pairs, 0].T), ranked[by_id])
    places = np.full(len(wording.words), len(ranked))
    np.minimum.at(places, wording.pairs[pairs], by_id[entries, None])
    return places


_PLAIN, _WORDS = "matching and verification", "unverified: words with signatures"


def _smaller_index(name: str, share: float) -> list[Row]:
    ranked = Row(f"{name}, by PhraseRank", SmallerIndex(share, "PhraseRank"), _PLAIN)
    others = (
        Row(f"{name}, by {by}", SmallerIndex(share, by), ranked.variant)
        for by in ("strength", "chance")
    )
    return [ranked, *others]


IN_THE_DEFAULT = [
    Row(_PLAIN, without_phrases),
    Row("and PhraseRank's classifiers, as shipped", with_phrases, _PLAIN),
    Row("and phrases with signatures", Kernels(True, True, verified=True), _PLAIN),
    Row(_WORDS, Kernels(True, False, verified=False), _PLAIN),
    Row("unverified: phrases with signatures", Kernels(False, True, verified=False), _WORDS),
    Row("unverified: both", Kernels(True, True, verified=False), _WORDS),
    *_smaller_index("half the index", 0.5),
    *_smaller_index("a quarter of the index", 0.25),
]
