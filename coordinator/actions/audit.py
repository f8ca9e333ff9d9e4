"""Auditing the catalogue, and showing what still stands of an audit."""

from collections.abc import Sequence

from pydantic import BaseModel

from viewcone.coordinator.actions.jobs import submitting
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import photos_called
from viewcone.shared.catalogue.records import Photo
from viewcone.shared.catalogue.storage import at_one_revision
from viewcone.shared.config import Method, TrainingOptions
from viewcone.shared.context.geodesy import distances_and_bearings
from viewcone.shared.curation.suspects import Link, PairReason, Reason, Suspect, SuspectPair
from viewcone.shared.errors import Failure
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.records import Job
from viewcone.shared.jobs.search import job_ids_of_kind
from viewcone.shared.models.registry import REGISTRY
from viewcone.shared.models.retraining import spec_for
from viewcone.shared.models.snapshots import save_spec
from viewcone.shared.names import counted
from viewcone.shared.pipelines.audit import AuditRequest, AuditResult
from viewcone.shared.store.scope import scope_id
from viewcone.shared.store.store import Store

# A pair's id has this in front. The rest is two landmarks' ids, joined by "+".
PAIR = "pair:"


class EvidenceView(BaseModel):
    id: str
    photo: str
    landmark: str
    support: float | None = None


class SuspectView(BaseModel):
    photo: str  # the path it was ingested from
    landmark: str  # `_unknown` for a negative
    reason: Reason
    suggested: str | None
    id: str
    own_id: str | None
    landmark_id: str | None
    suggested_id: str | None
    distance_m: int | None  # from its landmark, if it was taken far away
    evidence: list[EvidenceView]
    dismissed: bool


class PairView(BaseModel):
    landmark: str  # the one with fewer photos
    other: str
    reason: PairReason
    share: float  # of the first one's photos that match the other's
    id: str
    landmark_id: str
    other_id: str
    evidence: list[EvidenceView]
    dismissed: bool


class AuditView(BaseModel):
    photos: int
    suspects: list[SuspectView]  # the most pressing first
    pairs: list[PairView]
    failures: list[Failure]
    total: int  # pairs and suspects

    def part(self, offset: int, limit: int | None) -> "AuditView":
        """One page of the findings, in which the pairs come before the suspects."""
        findings = [*self.pairs, *self.suspects][offset:][:limit]
        pairs = [each for each in findings if isinstance(each, PairView)]
        return self.model_copy(update={"pairs": pairs, "suspects": findings[len(pairs) :]})


def submit_audit(store: Store) -> Job:
    """An audit needs no published model and changes none. The next training reuses its work."""
    used = (entry.training_options for entry in REGISTRY.read(store).earlier_models())
    options = next((each for each in used if each.method is Method.DEFAULT), TrainingOptions())
    spec = at_one_revision(store, lambda it: spec_for(store, it, options, full=False))
    summary = counted(len(spec.current.labels()), "photo")
    with submitting(store) as submit:
        return submit(AuditRequest(spec=save_spec(store, spec)), summary)


def latest_audit(store: Store) -> Job | None:
    """The newest audit that has a result, for as long as jobs are kept."""
    jobs = ledger.read_jobs(store.whole, job_ids_of_kind(store.whole, "audit"))
    covering = (job for job in jobs if job.scope in ("", scope_id(store.scope)))
    return next((job for job in covering if isinstance(job.result, AuditResult)), None)


def audit_view(catalogue: Catalogue, result: AuditResult, dismissed: bool = False) -> AuditView:
    """What still stands of an audit: whatever was fixed, erased or dismissed since is left out."""
    every_suspect = (_suspect_view(catalogue, suspect) for suspect in result.suspects)
    every_pair = (_pair_view(catalogue, pair) for pair in result.pairs)
    suspects = [view for view in every_suspect if view and (dismissed or not view.dismissed)]
    pairs = [view for view in every_pair if view and (dismissed or not view.dismissed)]
    return AuditView(
        # It may be an audit of all scopes.
        photos=min(result.photos, len(catalogue.photos)) if catalogue.scope else result.photos,
        suspects=suspects,
        pairs=pairs,
        failures=[
            it
            for it in result.failures
            if not catalogue.scope or photos_called(catalogue, it.photo)
        ],
        total=len(suspects) + len(pairs),
    )


def _suspect_view(catalogue: Catalogue, suspect: Suspect) -> SuspectView | None:
    photo, suggested = catalogue.photos.get(suspect.photo), catalogue.successor(suspect.suggested)
    if not photo or photo.landmark != suspect.landmark:
        return None
    if suspect.suggested and (not suggested or suggested.id == photo.landmark):
        return None
    return SuspectView(
        photo=photo.source,
        landmark=catalogue.label_of(photo.landmark),
        reason=suspect.reason,
        suggested=suggested.name if suggested else None,
        id=photo.id,
        own_id=photo.details.own_id,
        landmark_id=photo.landmark,
        suggested_id=suggested.id if suggested else None,
        distance_m=_distance_m(catalogue, photo) if suspect.reason is Reason.FAR_AWAY else None,
        evidence=_evidence(catalogue, suspect.evidence),
        dismissed=photo.id in catalogue.dismissed,
    )


def _pair_view(catalogue: Catalogue, pair: SuspectPair) -> PairView | None:
    landmark, other = map(catalogue.landmarks.get, (pair.landmark, pair.other))
    if not (landmark and other and landmark.is_live and other.is_live):
        return None
    return PairView(
        landmark=landmark.name,
        other=other.name,
        reason=pair.reason,
        share=pair.share,
        id=PAIR + pair.key,
        landmark_id=landmark.id,
        other_id=other.id,
        evidence=_evidence(catalogue, [Link(id_, 0) for both in pair.evidence for id_ in both]),
        dismissed=pair.key in catalogue.dismissed,
    )


def _evidence(catalogue: Catalogue, links: Sequence[Link]) -> list[EvidenceView]:
    return [
        EvidenceView(
            id=photo.id,
            photo=photo.source,
            landmark=catalogue.label_of(photo.landmark),
            support=round(link.support, 1) or None,
        )
        for link in links
        if (photo := catalogue.photos.get(link.photo))
    ]


def _distance_m(catalogue: Catalogue, photo: Photo) -> int | None:
    place = catalogue.landmarks[photo.landmark].place if photo.landmark else None
    if not (place and photo.tags.position):
        return None
    return round(distances_and_bearings(place.position, [photo.tags.position])[0][0])
