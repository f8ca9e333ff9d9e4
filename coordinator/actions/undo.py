"""Taking an ingest back."""

from viewcone.shared.catalogue import undo
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.undo import UndoReport, is_undoable, latest_undoable
from viewcone.shared.errors import ConflictError, NotFoundError
from viewcone.shared.jobs import ledger
from viewcone.shared.jobs.search import job_ids_of_kind
from viewcone.shared.store.store import Store

LAST = "last"


def undo_ingest(store: Store, reference: str) -> UndoReport:
    """Undo the ingest job with this id, or `last`. It works after the job's record has expired."""

    def edit(draft: Catalogue) -> UndoReport:
        job = _last_ingest(store, draft) if reference == LAST else reference
        if any(not each.has_ended for each in ledger.read_jobs(store, [job])):
            raise ConflictError(f"job {job} has not ended: wait for it, or cancel it")
        if not is_undoable(draft, job):
            which = f"the last ingest, {job}" if job != reference else f"an ingest '{job}'"
            other = latest_undoable(draft)
            latest = f"; the latest that can be undone is {other}" if other else ""
            raise NotFoundError(f"the catalogue holds nothing from {which}{latest}")
        draft.last_ingest = max(draft.last_ingest or "", job)
        return undo.undo(draft, job)

    return edit_catalogue(store, edit)


def _last_ingest(store: Store, catalogue: Catalogue) -> str:
    """The ingest that began last, even if it changed nothing, was cancelled or is undone."""
    recorded = max(catalogue.last_ingest or "", latest_undoable(catalogue) or "")
    newer = [job for job in job_ids_of_kind(store, "ingest") if job > recorded]
    return newer[0] if newer else recorded or LAST
