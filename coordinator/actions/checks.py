"""The check set: labelled photos that each new model is tried on before it is published."""

from collections.abc import Sequence

from pydantic import BaseModel

from viewcone.coordinator.actions.changes import make_change, new_change
from viewcone.coordinator.actions.deliveries import Delivery
from viewcone.coordinator.actions.ingest import read_delivery, uploading
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory, find_checks
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.incoming import FileMetadata, IncomingPhoto, with_incoming
from viewcone.shared.catalogue.records import Details, Photo, Tombstone
from viewcone.shared.catalogue.returns import is_erased
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.curation.fingerprints import near_duplicates
from viewcone.shared.curation.outcomes import OutcomeChange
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
    with uploading(store, change.id, on_file) as (keep, file_done):
        catalogue = read_catalogue(store)
        request, metadata = read_delivery(catalogue, delivery, True, file_done, keep)

        def edit(draft: Catalogue) -> ChecksReport:
            report = admit_checks(draft, request.incoming_photos, metadata, change.id)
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
        draft.tombstones[photo] = Tombstone.of(draft.checks.pop(photo))
    return len(ids)


def check_changes(catalogue: Catalogue, changes: Sequence[OutcomeChange]) -> list[CheckChange]:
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
    draft: Catalogue,
    incoming_photos: Sequence[IncomingPhoto],
    metadata: dict[str, FileMetadata],
    change: str,
) -> ChecksReport:
    directory, report = LandmarkDirectory(draft), ChecksReport()
    prints = {id_: it.fingerprint for id_, it in metadata.items() if it.fingerprint}
    twins = near_duplicates(list(prints.values()), list(draft.photos.values()))
    references = dict(zip(prints, twins, strict=True))
    for incoming in incoming_photos:
        try:
            file_metadata = _usable_metadata(
                draft, incoming, metadata, references.get(incoming.photo, [])
            )
            details = with_incoming(Details(landmark=_landmark(directory, incoming)), incoming)
        except (BadInputError, NotFoundError) as error:
            report.failures.append(Failure(incoming.source, str(error)))
            continue
        known = draft.checks.get(incoming.photo)
        report.already_in += bool(known)
        report.added += not known
        draft.tombstones.pop(incoming.photo, None)
        draft.checks[incoming.photo] = Photo(
            incoming.photo,
            incoming.source,
            details,
            added_by=known.added_by if known else change,
            recorded=file_metadata.recorded,
            fingerprint=file_metadata.fingerprint,
            picture=incoming.picture,
        )
    return report


def _usable_metadata(
    draft: Catalogue,
    incoming: IncomingPhoto,
    metadata: dict[str, FileMetadata],
    twins: Sequence[Photo],
) -> FileMetadata:
    if is_erased(draft, incoming):
        raise BadInputError("it was erased")
    if incoming.photo in draft.photos or incoming.photo not in metadata:
        raise BadInputError("it is a reference photo, and models are trained on it")
    if twins:
        raise BadInputError(f"it is a near-copy of the reference photo {twins[0].source}")
    if error := metadata[incoming.photo].error:
        raise BadInputError(error)
    return metadata[incoming.photo]


def _landmark(directory: LandmarkDirectory, incoming: IncomingPhoto) -> str | None:
    label = incoming.landmark_own_id or incoming.landmark
    return directory.find(label).id if label else None
