"""Importing a list of landmarks."""

from dataclasses import replace

from viewcone.coordinator.inputs.landmark_table import OSM_ID, LandmarkList
from viewcone.coordinator.inputs.plausibility import far_from_photos
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.landmark_import import ImportReport, LandmarkRow, import_landmarks
from viewcone.shared.catalogue.storage import at_one_revision
from viewcone.shared.store.store import Store


def import_list(store: Store | None, listed: LandmarkList, dry_run: bool = False) -> ImportReport:
    """A dry run needs no store."""

    def edit(draft: Catalogue) -> ImportReport:
        directory = LandmarkDirectory(draft)
        report = import_landmarks(draft, [_as_stored(row, directory) for row in listed.rows])
        moved = (draft.landmarks[it.landmark_id] for it in report.changes if not it.added)
        warnings = listed.notes.warnings + report.warnings + far_from_photos(draft, moved)
        return replace(report, columns=listed.notes.columns, warnings=warnings, dry_run=dry_run)

    if not store:
        return edit(Catalogue())
    return at_one_revision(store, edit) if dry_run else edit_catalogue(store, edit)


def _as_stored(row: LandmarkRow, directory: LandmarkDirectory) -> LandmarkRow:
    """A landmark keeps a bare number from OpenStreetMap as its id, if it came in with one."""
    typed = OSM_ID.fullmatch(row.own_id or "")
    if typed and not row.landmark_id and not directory.owners(typed[0]):
        for owner in directory.owners(typed[2]):
            if typed[1] in (owner.fields.get("@type"), owner.fields.get("osm_type")):
                return replace(row, own_id=typed[2])
    return row
