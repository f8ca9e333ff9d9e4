"""The default method: matching, verification, phrases and context, under one rule."""

from dataclasses import replace

import numpy as np

from viewcone.shared.config import Config
from viewcone.shared.context.fit import fits
from viewcone.shared.features.embedding import GlobalExtractor, embed_photo
from viewcone.shared.features.local import describe
from viewcone.shared.features.turns import turned
from viewcone.shared.index.misfiled import relabelled
from viewcone.shared.index.neighbourhood import Neighbourhood, search_nearby_first
from viewcone.shared.index.outline import outline, stands_out
from viewcone.shared.index.search import CLEAR_GEOMETRY, SearchResult, crowd
from viewcone.shared.index.similarity import similarity
from viewcone.shared.recognizer.answers import Explanation
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.method import CANDIDATES, Findings, Query
from viewcone.shared.recognizer.parts import PhraseParts
from viewcone.shared.recognizer.phrase_reader import PhraseReader
from viewcone.shared.recognizer.roster import Roster
from viewcone.shared.scoring.calibration import Calibration
from viewcone.shared.scoring.fusion import Ranking, Signals, rank

# Only so many landmarks' phrases are read: the rest are too far behind for them to matter.
_CONTENDERS = 16


class DefaultMethod:
    def __init__(
        self,
        phrases: PhraseParts,
        gallery: Gallery,
        network: GlobalExtractor | None,
        config: Config,
        calibration: Calibration,
    ) -> None:
        self.gallery, self._network, self._config = gallery, network, config
        self._phrases, self._calibration = PhraseReader(phrases, config), calibration

    def find(self, query: Query, roster: Roster) -> Findings:
        gallery, calibration, landmarks = self.gallery, self._calibration, roster.landmarks
        features = describe(query.photo, gallery.extractor)
        if not landmarks:
            return Findings([], named=False, context="not used")
        fit = fits(roster.places, query.tags, self._config.context)
        # Negatives have no place and no phrases, and neither must count against them.
        fit = np.append(fit, fit.max(initial=0))
        plausible = fit >= self._config.context.plausible
        around = Neighbourhood(plausible, plausible & [*map(bool, roster.places), False])
        certain = max(2 * CLEAR_GEOMETRY, float(calibration.clear()))
        found = search_nearby_first(
            gallery.index, gallery.prepare(features), roster.labels, around, certain
        )
        found = relabelled(gallery.index, found, float(calibration.clear(crowd(found.geometry()))))
        signals = Signals(found.geometry(), found.kernel(), 0 * fit, 0 * fit, fit)
        # Phrases and embeddings know only one way up, which the search has just found.
        words = self._phrases.words(turned(features, gallery.extractor, -found.turns))
        if self._network:
            vector = embed_photo(query.photo, self._network, -found.turns).vector
            signals = replace(
                signals, similarity=similarity(vector, gallery.embeddings, found.labels)
            )
        contenders = rank(signals, found.labels.photo_counts() > 0, calibration).classes
        read = np.isin(roster.classifier_classes, contenders[:_CONTENDERS])
        scores = np.full(roster.labels.classes, -np.inf)
        np.maximum.at(
            scores, roster.classifier_classes[read], self._phrases.scores(words, read)[read]
        )
        scores[-1] = scores.max()
        signals = replace(signals, phrases=scores)

        ranking = self._ranking(signals, found)
        threshold = float(calibration.bar(crowd(signals.geometry))) * query.strictness
        places = np.flatnonzero(ranking.classes < len(landmarks))[:CANDIDATES]
        candidates = []
        for place in places:
            candidate = landmarks[ranking.classes[place]].as_candidate(
                float(ranking.confidences[place])
            )
            if matches := found.matches_of(ranking.classes[place]):
                candidate.reference, candidate.matches = (
                    roster.references[matches[0].photo],
                    len(matches[0].weights),
                )
                corners = outline(matches, self._config.outlines)
                if ranking.sights[place] > threshold and corners is not None:
                    candidate.outline = ((corners + 0.5) / features.frame).tolist()
            candidates.append(candidate)
        # A negative photo that matches best says that there is no landmark.
        named = bool(places[0] == 0 and ranking.sights[0] > threshold)
        best, explanation = int(ranking.classes[places[0]]), None
        if query.explain:
            explanation = Explanation()
            for match in found.matches_of(best)[:1]:
                frame = gallery.index.rows[match.photo].frame
                shares = match.query_points / features.frame, match.reference_points / frame
                explanation.matches = list(map(tuple, np.hstack(shares).round(4).tolist()))
            for each in np.flatnonzero(roster.classifier_classes == best)[:1]:
                pairs = self._phrases.voting_pairs(features, words, each)
                explanation.phrases = list(map(tuple, pairs.reshape(-1, 4).round(4).tolist()))
        return Findings(
            candidates, named, self._context(signals, found, roster, best, named), explanation
        )

    def _ranking(self, signals: Signals, found: SearchResult) -> Ranking:
        """The rule's ranking, except that of two landmarks in plain view the larger leads."""
        ranking = rank(signals, found.labels.photo_counts() > 0, self._calibration)
        leaders = ranking.classes[:2]
        clear = self._calibration.clear(crowd(signals.geometry))
        both_clear = (signals.geometry[leaders] > clear).sum() == 2
        if both_clear and leaders.max() < found.labels.landmarks:
            first, second = (
                outline(found.matches_of(label), self._config.outlines) for label in leaders
            )
            if stands_out(second, first):
                order = np.r_[1, 0, 2 : len(ranking.classes)]
                return Ranking(ranking.classes[order], ranking.sights[order], ranking.confidences)
        return ranking

    def _context(
        self, signals: Signals, found: SearchResult, roster: Roster, best: int, named: bool
    ) -> str:
        fit, plausible = signals.fit, self._config.context.plausible
        if not fit.any():
            return "not used"
        if fit.max() < plausible:
            return "no landmark was nearby, so content alone decided"
        if not named:
            return "no nearby landmark matched"
        unaided = self._ranking(replace(signals, fit=0 * fit), found).classes[0]
        if unaided != best and unaided != len(roster.landmarks):
            return f"chose it over {roster.landmarks[unaided].name}"
        return "agreed" if fit[best] >= plausible else "overruled by a clear match"
