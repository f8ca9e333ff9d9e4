"""Reviewing visitors' photos. Only here can one of them reach the catalogue."""

from collections.abc import Sequence

from viewcone.coordinator.actions.checks import admit_checks
from viewcone.coordinator.actions.ingest import uploading
from viewcone.shared.catalogue.admission import Admission
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.offers import Offer, Reading
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import BadInputError
from viewcone.shared.field import inbox
from viewcone.shared.field.replies import Decision, InboxItem, Refusal, ReviewReport
from viewcone.shared.jobs.records import new_job_id
from viewcone.shared.names import UNKNOWN_FOLDER
from viewcone.shared.store.store import Store

SOURCE = "inbox/"


def review_photos(
    store: Store, references: Sequence[str], decision: Decision, landmark: str | None = None
) -> ReviewReport:
    """`landmark` overrules the visitors. A photo leaves the inbox only once it is safely filed."""
    if landmark and decision in ("negative", "reject"):
        raise BadInputError("only a reference or a check is filed under a landmark")
    items = inbox.find_items(store, references)
    if decision == "reject":
        report = ReviewReport(reviewed=[item.id for item in items])
    else:
        report = _accept(store, stripped(store, items), decision, landmark)
    inbox.remove_photos(store, report.reviewed)
    return report


def stripped(store: Store, items: Sequence[InboxItem]) -> list[InboxItem]:
    """So that no photo leaves the inbox with the metadata that an earlier release kept."""
    ids = [inbox.strip_photo(store, item.id) for item in items]
    return inbox.find_items(store, ids) if ids != [item.id for item in items] else list(items)


def _accept(
    store: Store, items: Sequence[InboxItem], decision: Decision, landmark: str | None
) -> ReviewReport:
    from viewcone.shared.pipelines.steps.readings import reading_of  # it loads OpenCV

    change, readings = new_job_id(), dict[str, Reading]()

    def edit(draft: Catalogue) -> ReviewReport:
        offers = [
            Offer(item.id, SOURCE + item.id, None, _label(draft, item, decision, landmark))
            for item in items
        ]
        if decision == "check":
            failures, filed = admit_checks(draft, offers, readings, change).failures, draft.checks
        else:
            failures = Admission(draft, change, False).admit(offers, readings).failures
            filed = draft.photos
        errors = {item.id: "it was taken out meanwhile" for item in items if item.id not in filed}
        errors |= {each.photo.removeprefix(SOURCE): each.error for each in failures}
        reviewed = [item.id for item in items if item.id not in errors]
        return ReviewReport(
            reviewed=reviewed,
            failures=[Refusal(id=id_, error=error) for id_, error in errors.items()],
            ingest=change if reviewed and decision != "check" else None,
        )

    catalogue = read_catalogue(store)
    for item in items:
        _label(catalogue, item, decision, landmark)  # fail before anything is stored
    with uploading(store, change, lambda: None) as (keep, _):
        for item in items:
            data = inbox.photo_bytes(store, item.id)
            readings[item.id] = reading_of(data)
            keep(item.id, data)
        # A visitor who erases a photo from here on finds it stored, and leaves a tombstone.
        inbox.find_items(store, [item.id for item in items])
        return edit_catalogue(store, edit)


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
