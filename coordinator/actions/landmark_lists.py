"""Importing a list of landmarks."""

from dataclasses import replace

from viewcone.coordinator.inputs.landmark_table import LandmarkList
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.landmark_import import ImportReport, import_landmarks
from viewcone.shared.catalogue.storage import at_one_revision
from viewcone.shared.store.store import Store


def import_list(store: Store | None, listed: LandmarkList, dry_run: bool = False) -> ImportReport:
    """A dry run needs no store."""

    def edit(draft: Catalogue) -> ImportReport:
        report = import_landmarks(draft, listed.rows)
        warnings = listed.notes.warnings + report.warnings
        return replace(report, columns=listed.notes.columns, warnings=warnings, dry_run=dry_run)

    if not store:
        return edit(Catalogue())
    return at_one_revision(store, edit) if dry_run else edit_catalogue(store, edit)
