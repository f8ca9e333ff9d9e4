"""The check set: labelled photos that each new model is tried on before it is published."""

from collections.abc import Sequence

from pydantic import BaseModel

from viewcone.coordinator.actions.changes import make_change, new_change
from viewcone.coordinator.actions.ingest import Delivery, read_delivery, uploading
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory, find_checks
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.offers import Offer, Reading, with_offer
from viewcone.shared.catalogue.records import Details, Photo, Trace
from viewcone.shared.catalogue.returns import is_erased
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.curation.fingerprints import near_duplicates
from viewcone.shared.curation.outcomes import Change
from viewcone.shared.errors import BadInputError, Failure, NotFoundError
from viewcone.shared.photos.sources import OnProgress
from viewcone.shared.store.store import Store


class ChecksReport(BaseModel):
    added: int = 0
    already_in: int = 0  # their labels are now as given
    failures: list[Failure] = []


class CheckChange(BaseModel):
    """A check photo that a new model does better or worse on. A landmark of None is "unknown"."""

    id: str
    photo: str
    landmark: str | None
    before: str | None
    after: str | None


def add_checks(
    store: Store, delivery: Delivery, on_file: OnProgress = lambda: None
) -> ChecksReport:
    change = new_change()
    with uploading(store, change.id, on_file) as (keep, on_offer):
        catalogue = read_catalogue(store)
        request, readings = read_delivery(catalogue, delivery, True, on_offer, keep)

        def edit(draft: Catalogue) -> ChecksReport:
            report = admit_checks(draft, request.offers, readings, change.id)
            report.failures[:0] = request.failures
            return report

        return make_change(store, change, edit)[0]


def remove_checks(store: Store, references: Sequence[str] | None) -> int:
    """Take these photos out of the check set, or with None all of them."""
    return edit_catalogue(store, lambda draft: withdraw_checks(draft, references))


def withdraw_checks(draft: Catalogue, references: Sequence[str] | None) -> int:
    chosen = draft.checks.values() if references is None else find_checks(draft, references)
    ids = sorted({photo.id for photo in chosen})
    for photo in ids:
        draft.departed[photo] = Trace.of(draft.checks.pop(photo))
    return len(ids)


def check_changes(catalogue: Catalogue, changes: Sequence[Change]) -> list[CheckChange]:
    def name(landmark: str | None) -> str | None:
        return catalogue.landmarks[landmark].name if landmark else None

    found = [
        CheckChange(
            id=photo.id,
            photo=photo.source,
            landmark=name(change.after.truth),
            before=name(change.before.answer),
            after=name(change.after.answer),
        )
        for change in changes
        if (photo := catalogue.checks.get(change.after.photo))
    ]
    return sorted(found, key=lambda each: (each.landmark is None, each.landmark, each.photo))


def admit_checks(
    draft: Catalogue, offers: Sequence[Offer], readings: dict[str, Reading], change: str
) -> ChecksReport:
    directory, report = LandmarkDirectory(draft), ChecksReport()
    prints = {id_: reading.fingerprint for id_, reading in readings.items() if reading.fingerprint}
    twins = near_duplicates(list(prints.values()), list(draft.photos.values()))
    references = dict(zip(prints, twins, strict=True))
    for offer in offers:
        try:
            reading = _usable_reading(draft, offer, readings, references.get(offer.photo, []))
            details = with_offer(Details(landmark=_landmark(directory, offer)), offer)
        except (BadInputError, NotFoundError) as error:
            report.failures.append(Failure(offer.source, str(error)))
            continue
        known = draft.checks.get(offer.photo)
        report.already_in += bool(known)
        report.added += not known
        draft.departed.pop(offer.photo, None)
        draft.checks[offer.photo] = Photo(
            offer.photo,
            offer.source,
            details,
            added_by=known.added_by if known else change,
            recorded=reading.recorded,
            fingerprint=reading.fingerprint,
            picture=offer.picture,
        )
    return report


def _usable_reading(
    draft: Catalogue, offer: Offer, readings: dict[str, Reading], twins: Sequence[Photo]
) -> Reading:
    if is_erased(draft, offer):
        raise BadInputError("it was erased")
    if offer.photo in draft.photos or offer.photo not in readings:
        raise BadInputError("it is a reference photo, and models are trained on it")
    if twins:
        raise BadInputError(f"it is a near-copy of the reference photo {twins[0].source}")
    if error := readings[offer.photo].error:
        raise BadInputError(error)
    return readings[offer.photo]


def _landmark(directory: LandmarkDirectory, offer: Offer) -> str | None:
    label = offer.landmark_own_id or offer.landmark
    return directory.find(label).id if label else None
