"""The default method: examine the photo, weigh its context, and report what is named."""

from viewcone.shared.features.embedding import GlobalExtractor
from viewcone.shared.recognizer.answers import Candidate, ContextReport
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.examination import Examination
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.metadata import LandmarkInfo
from viewcone.shared.recognizer.method import CANDIDATES, MethodResult, Query
from viewcone.shared.recognizer.parts import PhraseParts
from viewcone.shared.recognizer.phrase_reader import PhraseReader
from viewcone.shared.recognizer.query_context import QueryContext, in_words
from viewcone.shared.recognizer.ranking import RankedLandmark, rank
from viewcone.shared.recognizer.retrieval import Retrieval


class DefaultMethod:
    def __init__(
        self, phrases: PhraseParts, gallery: Gallery, network: GlobalExtractor | None
    ) -> None:
        self.gallery, self.phrases = gallery, PhraseReader(phrases, gallery.roster, gallery.config)
        self._network, self._config = network, gallery.config

    def find(self, query: Query, current: CurrentLandmarks) -> MethodResult:
        retrieval, scoring = Retrieval(self.gallery, current, query.tags), self._config.scoring
        threshold = scoring.threshold_odds * query.strictness
        examination = Examination(query.photo, retrieval, self.phrases, self._network)
        scores = examination.scores(max(scoring.certain_odds, threshold))
        if not any(score.landmark for score in scores):
            return MethodResult([], 0, "not used", ContextReport(effect="not used"))
        listed = (
            it for each in {it.evidence for it in scores} for it in each.search.shortlist.landmarks
        )
        context = QueryContext(
            [*retrieval.around.values(), *listed], query.tags, self._config.context
        )
        ranking = rank(scores, context.fit, threshold, self._config)
        places = [(place, landmark) for place in ranking if (landmark := place.score.landmark)]
        (first, leader), visible = places[0], sum(place.is_visible for place, _ in places)
        displaced = None
        if visible and any(context.fit.values()):
            unaided = rank(scores, {}, threshold, self._config)[0].score.landmark
            displaced = None if unaided in [each for _, each in places[:visible]] else unaided
        report = context.report(leader.id, displaced)
        return MethodResult(
            [_candidate(*each) for each in places[: max(CANDIDATES, visible)]],
            visible,
            in_words(report, visible > 0, displaced),
            report,
            first.score.evidence.explanation(first.score.label) if query.explain else None,
            leader.fields,
        )


def _candidate(place: RankedLandmark, landmark: LandmarkInfo) -> Candidate:
    label, _, evidence = place.score
    candidate = landmark.as_candidate(place.probability)
    for match in evidence.found.matches_of(label)[:1]:
        candidate.reference, candidate.matches = evidence.reference(match.photo), len(match.weights)
    if place.is_visible and (corners := evidence.outline(label)) is not None:
        candidate.outline = corners.tolist()
    return candidate
