"""Reviewing visitors' photos. Only here can one of them reach the catalogue."""

from collections.abc import Callable, Sequence

from viewcone.coordinator.actions.changes import make_change, new_change
from viewcone.coordinator.actions.checks import admit_checks
from viewcone.coordinator.actions.ingest import uploading
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.incoming import FileMetadata, IncomingPhoto
from viewcone.shared.catalogue.ingestion import Ingestion
from viewcone.shared.catalogue.records import Change
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import BadInputError, StaleError
from viewcone.shared.feedback import inbox
from viewcone.shared.feedback.replies import Decision, InboxItem, Refusal, ReviewReport
from viewcone.shared.names import UNKNOWN_FOLDER
from viewcone.shared.store.store import Store

SOURCE = "inbox/"


def review_photos(
    store: Store, references: Sequence[str], decision: Decision, landmark: str | None = None
) -> ReviewReport:
    """`landmark` overrules the visitors. The inbox hides the photos now, and deletes them later."""
    if landmark and decision in ("negative", "reject"):
        raise BadInputError("only a reference or a check is filed under a landmark")
    items = inbox.find_items(store, references)
    change = new_change(is_ingest=decision in ("reference", "negative"))
    if decision != "reject":
        return _accept(store, change, stripped(store, items), decision, landmark)
    report = ReviewReport(reviewed=[item.id for item in items])
    return _decide(store, change, items, lambda draft: report)


def _decide(
    store: Store,
    change: Change,
    items: Sequence[InboxItem],
    file: Callable[[Catalogue], ReviewReport],
) -> ReviewReport:
    def edit(draft: Catalogue) -> ReviewReport:
        if any(draft.reviewed.get(item.id, change.id) != change.id for item in items):
            raise StaleError("someone has just reviewed that photo, so nothing was done")
        report = file(draft)
        draft.reviewed.update(dict.fromkeys(report.reviewed, change.id))
        return report

    report, is_listed = make_change(store, change, edit)
    return report.model_copy(update={"change": change.id if is_listed else None})


def stripped(store: Store, items: Sequence[InboxItem]) -> list[InboxItem]:
    """These items without the metadata that an earlier release kept. That changes their ids."""
    ids = [inbox.strip_photo(store, item.id) for item in items]
    return inbox.find_items(store, ids) if ids != [item.id for item in items] else list(items)


def _accept(
    store: Store,
    change: Change,
    items: Sequence[InboxItem],
    decision: Decision,
    landmark: str | None,
) -> ReviewReport:
    from viewcone.shared.pipelines.steps.file_metadata import metadata_of  # it loads OpenCV

    metadata: dict[str, FileMetadata] = {}

    def edit(draft: Catalogue) -> ReviewReport:
        incoming = [
            IncomingPhoto(item.id, SOURCE + item.id, None, _label(draft, item, decision, landmark))
            for item in items
        ]
        if decision == "check":
            failures = admit_checks(draft, incoming, metadata, change.id).failures
            filed = draft.checks
        else:
            failures = Ingestion(draft, change.id, False).admit(incoming, metadata).failures
            filed = draft.photos
        errors = {item.id: "it was taken out meanwhile" for item in items if item.id not in filed}
        errors |= {each.photo.removeprefix(SOURCE): each.error for each in failures}
        reviewed = [item.id for item in items if item.id not in errors]
        return ReviewReport(
            reviewed=reviewed,
            failures=[Refusal(id=id_, error=error) for id_, error in errors.items()],
            ingest=change.id if reviewed and change.is_ingest else None,
        )

    catalogue = read_catalogue(store)
    for item in items:
        _label(catalogue, item, decision, landmark)  # fail before anything is stored
    with uploading(store, change.id, lambda: None) as (keep, _):
        for item in items:
            data = inbox.photo_bytes(store, item.id)
            metadata[item.id] = metadata_of(data)
            keep(item.id, data)
        # A visitor who erases a photo from here on finds it stored, and leaves a tombstone.
        inbox.find_items(store, [item.id for item in items])
        return _decide(store, change, items, edit)


def _label(
    catalogue: Catalogue, item: InboxItem, decision: Decision, given: str | None
) -> str | None:
    """The id of the landmark to file it under, or None for no landmark."""
    if decision == "negative" or (given or "").casefold() == UNKNOWN_FOLDER:
        return None
    if label := given or (item.visitor and item.visitor.landmark_id):
        return LandmarkDirectory(catalogue).find(label).id
    if item.visitor and decision == "check":
        return None
    raise BadInputError(f"the visitor named no landmark for photo {item.id[:8]}: give one")
