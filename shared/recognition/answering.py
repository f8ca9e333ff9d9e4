"""A verdict as an answer: with today's names and credits, in the photo's own pixels."""

from viewcone.shared.catalogue.records import Catalogue, Photo
from viewcone.shared.recognition.verdict import CANDIDATES, Finding, Verdict
from viewcone.shared.recognizer.answers import Answer, Candidate, Reference


def worded(
    verdict: Verdict, photo: str, model: str, size: tuple[int, int], catalogue: Catalogue
) -> Answer:
    # Landmarks that were merged since the training appear once, with their best finding.
    best: dict[str, Finding] = {}
    for finding in verdict.findings:
        best.setdefault(finding.landmark.id, finding)
    candidates = [_candidate(each, size, catalogue) for each in list(best.values())[:CANDIDATES]]
    answer = Answer(
        photo=photo,
        landmark=None,
        confidence=candidates[0].score if candidates else 0,
        candidates=candidates,
        model=model,
        context=verdict.context,
        explanation=verdict.explanation,
    )
    if not (verdict.named and candidates):
        return answer
    shared = "landmark", "landmark_id", "own_id", "reference", "matches", "outline"
    named = {name: getattr(candidates[0], name) for name in shared}
    return answer.model_copy(update={**named, "fields": verdict.findings[0].landmark.fields})


def _candidate(finding: Finding, size: tuple[int, int], catalogue: Catalogue) -> Candidate:
    landmark, place = finding.landmark, finding.landmark.place
    reference = catalogue.photos.get(finding.reference or "")
    return Candidate(
        landmark=landmark.name,
        score=round(finding.score, 4),
        landmark_id=landmark.id,
        own_id=landmark.own_id,
        latitude=place.latitude if place else None,
        longitude=place.longitude if place else None,
        reference=_reference(reference) if reference else None,
        matches=finding.matches,
        outline=None if finding.outline is None else (finding.outline * size).round(1).tolist(),
    )


def _reference(photo: Photo) -> Reference:
    details = photo.details
    return Reference(
        id=photo.id,
        own_id=details.own_id,
        source=photo.source,
        author=details.author,
        licence=details.licence,
        showable=details.showable,
    )
