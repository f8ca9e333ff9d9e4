"""Examining one query while in doubt: its preview, the photo, other views, the network."""

import numpy as np

from viewcone.shared.features.embedding import Embedding, GlobalExtractor
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.features.local import Features
from viewcone.shared.features.turns import TURNS, mirrored
from viewcone.shared.index.search import SearchResult
from viewcone.shared.photos.framing import is_panorama, other_views
from viewcone.shared.photos.header import read_header
from viewcone.shared.photos.views import Picture, View
from viewcone.shared.recognizer.evidence import Evidence
from viewcone.shared.recognizer.phrase_reader import PhraseReader
from viewcone.shared.recognizer.ranking import ViewScore, rank
from viewcone.shared.recognizer.retrieval import Retrieval
from viewcone.shared.scoring.scorer import damped, log_odds


class Examination:
    def __init__(
        self,
        photo: bytes,
        retrieval: Retrieval,
        phrases: PhraseReader,
        network: GlobalExtractor | None,
    ) -> None:
        self._width, self._picture = read_header(photo).width, Picture(photo)
        self._retrieval, self._phrases, self._network = retrieval, phrases, network
        self._config, self._extractor = retrieval.gallery.config, retrieval.gallery.extractor
        self._embeddings: dict[tuple[View, int], Embedding] = {}

    def scores(self, certain: float) -> list[ViewScore]:
        """It stops once a landmark has `certain` odds, unless a panorama may hold more."""
        if glance := self._glance(certain):
            return glance
        full = self._picture.grey(self._extractor.longest_side)
        features, as_it_is = self._extractor.extract(full), View(full.shape[1] / full.shape[0])
        may_stop = not is_panorama(full, self._width, self._config.views)
        by_view = [self._local_scores(as_it_is, features)]
        if not by_view[0]:  # every photo has been removed
            return []
        whole = by_view[0][0].evidence
        if (
            may_stop
            and self._is_settled(by_view[0], certain)
            and not self._has_mirror_image(features, whole)
        ):
            return by_view[0]
        if len(whole.overlay()):  # a stamp in a mirror is not known for one
            features = self._extractor.extract(self._picture.grey(self._extractor.longest_side))
        if flipped := mirrored(features, self._extractor):
            by_view.append(self._local_scores(as_it_is.mirrored(), flipped))
        for view in other_views(full, self._width, self._config.views):
            grey = self._picture.grey(self._extractor.longest_side, view)
            by_view.append(self._local_scores(view, self._extractor.extract(grey)))
        every = [score for scores in by_view for score in scores]
        if not self._network or (may_stop and self._is_settled(every, certain)):
            return every
        by_view = [
            it if self._is_settled(it, certain) else self._learned_scores(it[0].evidence, whole)
            for it in filter(None, by_view)
        ]
        return [score for scores in by_view for score in scores]

    def _glance(self, certain: float) -> list[ViewScore] | None:
        """The scores of the file's preview, if one landmark plainly fills it.

        Without a preview, the glances that fail would cost about what the others save.
        """
        config = self._config.glance
        grey = self._picture.preview(config.longest_side)
        if grey is None or is_panorama(grey, self._width, self._config.views):
            return None
        small = {
            "longest_side": config.longest_side,
            "max_features": config.features,
            "least_side": 0,
        }
        features = local_extractor(self._config.features.model_copy(update=small)).extract(grey)
        evidence = Evidence(
            View(grey.shape[1] / grey.shape[0]), features, self._retrieval, self._phrases
        )
        supports = evidence.found.supports(1)[:, 0]
        *_, rival, best = np.sort(np.append(supports, 0))
        corners = evidence.outline(int(supports.argmax()))
        if best < max(config.least_support, config.lead * rival) or len(evidence.overlay()):
            return None
        if corners is None or np.ptp(corners[:, 0]) < config.least_width:
            return None
        scores = self._scored(evidence)
        is_clear = self._is_settled(scores, certain) and not self._has_mirror_image(
            features, evidence
        )
        return scores if is_clear else None

    def _is_settled(self, scores: list[ViewScore], certain: float) -> bool:
        return rank(scores, {}, certain, self._config)[0].is_visible

    def _has_mirror_image(self, features: Features, whole: Evidence) -> bool:
        """A building's left wing, seen in a mirror, is a clear match of its right one."""
        count = self._config.views.rough_features
        if not (flipped := mirrored(features.strongest(count), self._extractor)):
            return False
        gallery = self._retrieval.gallery
        queries = whole.query.only(slice(count)), gallery.prepare(flipped)
        shortlist = self._retrieval.rough_rivals(whole.search, queries[1])
        index, labels = gallery.index_of(shortlist.photos), shortlist.labels
        ours, theirs = (
            SearchResult(index.scores(it, labels), [], labels, it).kernel() for it in queries
        )
        others = np.delete(theirs, ours.argmax())
        return bool(others.max(initial=0) > self._config.views.mirror_share * ours.max())

    def _local_scores(self, view: View, features: Features) -> list[ViewScore]:
        evidence = Evidence(view, features, self._retrieval, self._phrases)
        self._picture.paint_over(evidence.overlay(), self._config.overlays.painted / view.zoom)
        return self._scored(evidence)

    def _learned_scores(self, evidence: Evidence, whole: Evidence) -> list[ViewScore]:
        turns = evidence.found.turns
        if evidence.view.is_mirrored:  # the network sees little difference
            return self._scored(evidence, self._embedding(whole, turns).mirrored())
        return self._scored(evidence, self._embedding(evidence, -turns % TURNS))

    def _embedding(self, evidence: Evidence, turns: int) -> Embedding:
        assert self._network
        if (key := (evidence.view, turns)) not in self._embeddings:
            colour = self._picture.colour(self._network.longest_side, evidence.view)
            self._embeddings[key] = self._network.embed(
                np.ascontiguousarray(np.rot90(colour, turns))
            )
        return self._embeddings[key]

    def _scored(self, evidence: Evidence, embedding: Embedding | None = None) -> list[ViewScore]:
        evidence = evidence.widened(embedding) if embedding else evidence
        if not evidence.found.labels.allowed.any():
            return []
        found, view, config = evidence.candidates(embedding), evidence.view, self._config.views
        prior = config.mirrored_odds if view.is_mirrored else config.odds if view.project else 1
        scoring = self._config.scoring
        odds = log_odds(found.signals, scoring.scorers[found.scorer])
        return [
            ViewScore(label, damped(each, scoring) + np.log(prior), evidence)
            for label, each in zip(found.classes.tolist(), odds, strict=True)
        ]
