"""The default method: examine the photo, weigh its context, and report what is named."""

from viewcone.shared.features.embedding import GlobalExtractor
from viewcone.shared.recognizer.answers import Candidate, ContextReport
from viewcone.shared.recognizer.examination import Examination
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.method import Findings, Query
from viewcone.shared.recognizer.parts import PhraseParts
from viewcone.shared.recognizer.phrase_reader import PhraseReader
from viewcone.shared.recognizer.query_context import QueryContext, in_words
from viewcone.shared.recognizer.ranking import Standing, rank
from viewcone.shared.recognizer.roster import Roster


class DefaultMethod:
    def __init__(
        self, phrases: PhraseParts, gallery: Gallery, network: GlobalExtractor | None
    ) -> None:
        self.gallery, self.phrases = gallery, PhraseReader(phrases, gallery.config)
        self._network, self._config = network, gallery.config

    def find(self, query: Query, roster: Roster) -> Findings:
        context, scoring = (
            QueryContext(roster, query.tags, self._config.context),
            self._config.scoring,
        )
        examination = Examination(
            query.photo, self.gallery, self.phrases, self._network, roster, context.neighbourhood
        )
        if not roster.landmarks:
            return Findings([], 0, "not used", ContextReport(effect="not used"))
        threshold = scoring.threshold_odds * query.strictness
        claims = examination.claims(max(scoring.certain_odds, threshold))
        ranking = rank(claims, context.fit, threshold, self._config)
        places = [place for place in ranking if place.claim.label < len(roster.landmarks)]
        first, visible = places[0].claim, sum(place.is_visible for place in places)
        displaced = None
        if visible and context.fit.any():
            unaided = rank(claims, 0 * context.fit, threshold, self._config)[0].claim.label
            if unaided not in (len(roster.landmarks), *(it.claim.label for it in places[:visible])):
                displaced = roster.landmarks[unaided]
        report = context.report(first.label, displaced)
        return Findings(
            [self._candidate(place, roster) for place in places],
            visible,
            in_words(report, visible > 0, displaced),
            report,
            first.evidence.explanation(first.label) if query.explain else None,
        )

    def _candidate(self, place: Standing, roster: Roster) -> Candidate:
        label, _, evidence = place.claim
        candidate = roster.landmarks[label].as_candidate(place.probability)
        for match in evidence.found.matches_of(label)[:1]:
            candidate.reference, candidate.matches = (
                roster.references[match.photo],
                len(match.weights),
            )
        if place.is_visible and (corners := evidence.outline(label)) is not None:
            candidate.outline = corners.tolist()
        return candidate
