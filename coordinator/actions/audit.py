"""Auditing the catalogue, and acting on what an audit finds."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, partial

from pydantic import BaseModel

from coordinator.actions.jobs import accept, open_twin
from coordinator.actions.photos import landmark_id
from shared.catalogue.admission import Failure
from shared.catalogue.directory import PhotoDirectory
from shared.catalogue.editing import edit_catalogue
from shared.catalogue.landmark_edits import merge_landmarks
from shared.catalogue.photo_edits import move_photos, remove_photos
from shared.catalogue.records import CATALOGUE, Catalogue, Photo
from shared.context.geodesy import distances_and_bearings
from shared.curation.suspects import Link, PairReason, Reason, Suspect, SuspectPair
from shared.errors import BadInputError, ConflictError, NotFoundError
from shared.jobs import ledger
from shared.jobs.records import Job
from shared.jobs.requests import AuditRequest, AuditResult
from shared.models.manifest import Recipe
from shared.names import UNKNOWN_FOLDER, counted
from shared.store.store import Store
from shared.training.freezing import design_for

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


class Action(StrEnum):
    MOVE = "move"
    REMOVE = "remove"
    MERGE = "merge"
    DISMISS = "dismiss"


@dataclass(frozen=True)
class Fix:
    id: str  # a suspect's or a pair's
    action: Action
    to: str | None = None  # the landmark that a photo moves to, or that of a pair which stays


class FixReport(BaseModel):
    moved: int = 0
    removed: int = 0
    merged: int = 0
    dismissed: int = 0
    already_done: int = 0


def submit_audit(store: Store) -> Job:
    """It needs no published model and changes none. The next training reuses its work."""
    catalogue = CATALOGUE.read(store)
    design = design_for(store, catalogue, Recipe(), full=False)
    if not design.current.landmarks:
        raise ConflictError("no landmark has a photo yet: run `viewcone ingest` first")
    request, summary = AuditRequest(design=design), counted(len(catalogue.photos), "photo")
    return open_twin(store, request) or accept(store, request, "train", summary)


def latest_audit(store: Store) -> Job | None:
    """The newest audit that has a result, for as long as jobs are kept."""
    jobs = ledger.read_jobs(store, ledger.job_ids(store))
    return next((job for job in jobs if isinstance(job.result, AuditResult)), None)


def audit_view(catalogue: Catalogue, result: AuditResult, dismissed: bool = False) -> AuditView:
    """What still stands of an audit: whatever was fixed, erased or dismissed since is left out."""
    suspects = [_suspect_view(catalogue, suspect) for suspect in result.suspects]
    pairs = [_pair_view(catalogue, pair) for pair in result.pairs]
    return AuditView(
        photos=result.photos,
        suspects=[view for view in suspects if view and (dismissed or not view.dismissed)],
        pairs=[view for view in pairs if view and (dismissed or not view.dismissed)],
        failures=result.failures,
    )


def apply_fixes(store: Store, fixes: Sequence[Fix]) -> FixReport:
    """All of them, or none. Applying them again changes nothing."""

    def edit(draft: Catalogue) -> FixReport:
        directory = PhotoDirectory(draft.photos.values())
        find = cache(partial(landmark_id, draft))
        # Merges come last, so that every landmark is still there to move photos to.
        photo_fixes = [fix for fix in fixes if not fix.id.startswith(PAIR)]
        done = [_fix_photo(draft, directory, find, fix) for fix in photo_fixes]
        done += [_fix_pair(draft, fix) for fix in fixes if fix.id.startswith(PAIR)]
        return FixReport(**Counter(done))

    return edit_catalogue(store, edit)


def _fix_photo(
    draft: Catalogue, directory: PhotoDirectory, find: Callable[[str], str | None], fix: Fix
) -> str:
    if fix.id in draft.departed or fix.id in draft.erased_photos:
        return "already_done"
    photo = directory.find(fix.id)
    if fix.action is Action.DISMISS:
        return _dismiss(draft, photo.id)
    if fix.action is Action.REMOVE:
        remove_photos(draft, draft.photos.keys() & {photo.id})
        return "removed"
    if fix.action is not Action.MOVE or not fix.to:
        raise BadInputError(f"{photo.source} can be removed, dismissed, or moved to a landmark")
    if (destination := find(fix.to)) == photo.landmark:
        return "already_done"
    move_photos(draft, draft.photos.keys() & {photo.id}, destination)
    return "moved"


def _fix_pair(draft: Catalogue, fix: Fix) -> str:
    key = fix.id.removeprefix(PAIR)
    if len(ids := key.split("+")) != 2 or not all(id_ in draft.landmarks for id_ in ids):
        raise NotFoundError(f"'{fix.id}' is not a pair of landmarks")
    if fix.action is Action.DISMISS:
        return _dismiss(draft, key)
    pair = {landmark.id: landmark.name for landmark in map(draft.successor, ids) if landmark}
    if len(pair) < 2:
        return "already_done"
    staying = landmark_id(draft, fix.to) if fix.to else None
    if fix.action is not Action.MERGE or staying not in pair:
        names = " and ".join(f"'{name}'" for name in pair.values())
        raise BadInputError(f"{names} can be dismissed, or merged into one of the two")
    merge_landmarks(draft, next(id_ for id_ in pair if id_ != staying), staying)
    return "merged"


def _dismiss(draft: Catalogue, subject: str) -> str:
    if subject in draft.dismissed:
        return "already_done"
    draft.dismissed |= {subject}
    return "dismissed"


def _suspect_view(catalogue: Catalogue, suspect: Suspect) -> SuspectView | None:
    photo, suggested = catalogue.photos.get(suspect.photo), catalogue.successor(suspect.suggested)
    if not photo or photo.landmark != suspect.landmark:
        return None
    if suspect.suggested and (not suggested or suggested.id == photo.landmark):
        return None
    return SuspectView(
        photo=photo.source,
        landmark=_label(catalogue, photo),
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
    landmark, other = catalogue.landmarks[pair.landmark], catalogue.landmarks[pair.other]
    if not (landmark.is_live and other.is_live):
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
            landmark=_label(catalogue, photo),
            support=round(link.support, 1) or None,
        )
        for link in links
        if (photo := catalogue.photos.get(link.photo))
    ]


def _label(catalogue: Catalogue, photo: Photo) -> str:
    return catalogue.landmarks[photo.landmark].name if photo.landmark else UNKNOWN_FOLDER


def _distance_m(catalogue: Catalogue, photo: Photo) -> int | None:
    place = catalogue.landmarks[photo.landmark].place if photo.landmark else None
    if not (place and photo.tags.position):
        return None
    return round(distances_and_bearings(place.position, [photo.tags.position])[0][0])
