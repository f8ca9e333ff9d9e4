"""What an "unknown" can still tell a visitor: why, and what they may have meant."""

from collections.abc import Sequence

from viewcone.shared.photos import quality
from viewcone.shared.photos.views import Picture
from viewcone.shared.recognizer.answers import LIKELY, Candidate, ContextReport, Reason, Suggestion
from viewcone.shared.recognizer.metadata import LandmarkInfo

SUGGESTIONS = 5


def suggestions_of(
    candidates: Sequence[Candidate], nearby: Sequence[LandmarkInfo]
) -> list[Suggestion]:
    """The likely candidates, then what was nearby."""
    known, near = {each.landmark_id: each for each in candidates}, {each.id for each in nearby}
    likely = [each for each in candidates if each.score >= LIKELY]
    others = [known.get(each.id) or each.as_candidate(0) for each in nearby[:SUGGESTIONS]]
    chosen = {each.landmark_id: each for each in [*likely, *others]}
    offered = [Suggestion(**dict(each), nearby=id_ in near) for id_, each in chosen.items()]
    return offered[:SUGGESTIONS]


def reason_for(picture: Picture, report: ContextReport, nearby: Sequence[LandmarkInfo]) -> Reason:
    grey = picture.grey(quality.LONGEST_SIDE)
    if quality.is_dark(grey):
        return "too dark"
    if quality.is_blurred(grey):
        return "blurred"
    return "nothing nearby" if report.effect == "nothing nearby" and not nearby else "no match"
