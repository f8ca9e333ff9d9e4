"""The default method: examine the photo, weigh its context, and report what is named."""

from viewcone.shared.features.embedding import GlobalExtractor
from viewcone.shared.recognizer.answers import Candidate, ContextReport
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.examination import Examination
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.method import MethodResult, Query
from viewcone.shared.recognizer.parts import PhraseParts
from viewcone.shared.recognizer.phrase_reader import PhraseReader
from viewcone.shared.recognizer.query_context import QueryContext, in_words
from viewcone.shared.recognizer.ranking import RankedLandmark, rank


class DefaultMethod:
    def __init__(
        self, phrases: PhraseParts, gallery: Gallery, network: GlobalExtractor | None
    ) -> None:
        self.gallery, self.phrases = gallery, PhraseReader(phrases, gallery.config)
        self._network, self._config = network, gallery.config

    def find(self, query: Query, current: CurrentLandmarks) -> MethodResult:
        context, scoring = (
            QueryContext(current, query.tags, self._config.context),
            self._config.scoring,
        )
        examination = Examination(
            query.photo, self.gallery, self.phrases, self._network, current, context.neighbourhood
        )
        if not current.landmarks:
            return MethodResult([], 0, "not used", ContextReport(effect="not used"))
        threshold = scoring.threshold_odds * query.strictness
        scores = examination.scores(max(scoring.certain_odds, threshold))
        ranking = rank(scores, context.fit, threshold, self._config)
        places = [place for place in ranking if place.score.label < len(current.landmarks)]
        first, visible = places[0].score, sum(place.is_visible for place in places)
        displaced = None
        if visible and context.fit.any():
            unaided = rank(scores, 0 * context.fit, threshold, self._config)[0].score.label
            if unaided not in (
                len(current.landmarks),
                *(it.score.label for it in places[:visible]),
            ):
                displaced = current.landmarks[unaided]
        report = context.report(first.label, displaced)
        return MethodResult(
            [self._candidate(place, current) for place in places],
            visible,
            in_words(report, visible > 0, displaced),
            report,
            first.evidence.explanation(first.label) if query.explain else None,
        )

    def _candidate(self, place: RankedLandmark, current: CurrentLandmarks) -> Candidate:
        label, _, evidence = place.score
        candidate = current.landmarks[label].as_candidate(place.probability)
        for match in evidence.found.matches_of(label)[:1]:
            candidate.reference, candidate.matches = (
                current.references[match.photo],
                len(match.weights),
            )
        if place.is_visible and (corners := evidence.outline(label)) is not None:
            candidate.outline = corners.tolist()
        return candidate
