"""The default method: run the cascade, decide, and report what was found."""

from dataclasses import dataclass

import numpy as np

from viewcone.shared.index.regions import outline
from viewcone.shared.index.verification import Match
from viewcone.shared.photos.tags import NO_TAGS
from viewcone.shared.recognizer.answers import Candidate, ContextReport, Explanation
from viewcone.shared.recognizer.cascade import Cascade
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.decide import Decision, decide
from viewcone.shared.recognizer.metadata import LandmarkInfo
from viewcone.shared.recognizer.method import CANDIDATES, MethodResult, Query, Sighting
from viewcone.shared.recognizer.surroundings import context_report, nearby_landmarks


@dataclass(frozen=True)
class DefaultMethod:
    cascade: Cascade

    def find(self, query: Query, current: CurrentLandmarks) -> MethodResult:
        config, tags = self.cascade.gallery.config, query.known_tags
        threshold = config.decision.threshold(bool(self.cascade.network)) * query.strictness
        certain = max(config.decision.certain_odds, threshold)
        looks = self.cascade.run(query.picture, tags, current, certain)
        decisions = decide(looks, tags, current, config, threshold)
        ranked = [(each, each.landmark) for each in decisions if each.landmark]
        if not ranked:
            return MethodResult([], 0, "not used", ContextReport(effect="not used"))
        leader, visible = ranked[0][1], [it for each, it in ranked if each.is_visible]
        nearby, displaced = nearby_landmarks(current.metadata, tags, config.context), None
        if visible and nearby:
            unaided = decide(looks, NO_TAGS, current, config, threshold)[0].landmark
            displaced = None if unaided in visible else unaided
        others = [*nearby.values(), *(landmark for _, landmark in ranked)]
        report, words = context_report(
            leader, others, displaced, bool(visible), tags, config.context
        )
        return MethodResult(
            [self._candidate(*each, current) for each in ranked[: max(CANDIDATES, len(visible))]],
            len(visible),
            words,
            report,
            self._explanation([each for each, _ in ranked[:CANDIDATES]]) if query.explain else None,
            [
                Sighting(it, each.seen.view, _witness(each)[0], each.evidence.matches)
                for each, it in ranked
                if each.is_visible
            ],
        )

    def _candidate(
        self, decision: Decision, landmark: LandmarkInfo, current: CurrentLandmarks
    ) -> Candidate:
        candidate, (local, _) = landmark.as_candidate(decision.probability), _witness(decision)
        if local.support or decision.seen.embedding:
            candidate.reference = current.reference(local.photo)
            candidate.matches = int(local.inliers.sum())
        corners = outline(decision.evidence.matches, self.cascade.gallery.config.regions)
        if decision.is_visible and corners is not None:
            candidate.outline = decision.seen.view.locate(corners).tolist()
        return candidate

    def _explanation(self, decisions: list[Decision]) -> Explanation:
        (local, patches), seen = _witness(decisions[0]), decisions[0].seen
        phrases, features = self.cascade.phrases, seen.features
        assert phrases
        pairs = features.points[
            phrases.voters(phrases.words(features), decisions[0].evidence.label)
        ]

        def ends(match: Match) -> list[tuple[float, float, float, float]]:
            both = np.hstack([seen.view.locate(match.ours), match.theirs])
            return both[match.inliers].round(4).tolist()

        return Explanation(
            matches=ends(local),
            phrases=seen.view.locate(pairs / features.frame).reshape(-1, 4).round(4).tolist(),
            patches=ends(patches) if patches else [],
            cosines=[round(float(each), 3) for it in decisions for each in it.evidence.cosines[:1]],
        )


def _witness(decision: Decision) -> tuple[Match, Match | None]:
    """The matches, by features and by patches, of the photo that has most support by both."""
    patches = {each.match.photo: each.match for each in decision.evidence.patch_matches}
    both = [(match, patches.get(match.photo)) for match in decision.evidence.matches]
    return max(both, key=lambda pair: sum(match.support for match in pair if match))
