"""Taking an ingest back."""

from viewcone.shared.catalogue import undo
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.records import Catalogue
from viewcone.shared.catalogue.undo import UndoReport, undoable_ingests
from viewcone.shared.errors import ConflictError, NotFoundError
from viewcone.shared.jobs import ledger
from viewcone.shared.store.store import Store

LAST = "last"


def undo_ingest(store: Store, reference: str) -> UndoReport:
    """Undo the ingest job with this id, or `last`. It works after the job's record has expired."""

    def edit(draft: Catalogue) -> UndoReport:
        ingests = undoable_ingests(draft)
        job = _last_ingest(store, draft) if reference == LAST else reference
        if any(not each.has_ended for each in ledger.read_jobs(store, [job])):
            raise ConflictError(f"job {job} has not ended: wait for it, or cancel it")
        if job not in ingests:
            which = f"the last ingest, {job}" if job != reference else f"an ingest '{job}'"
            latest = f"; the latest that can be undone is {ingests[0]}" if ingests else ""
            raise NotFoundError(f"the catalogue holds nothing from {which}{latest}")
        draft.last_ingest = max(draft.last_ingest or "", job)
        return undo.undo_ingest(draft, job)

    return edit_catalogue(store, edit)


def _last_ingest(store: Store, catalogue: Catalogue) -> str:
    """The one started last, even if it changed nothing, was cancelled or is undone already."""
    recorded = max([catalogue.last_ingest or "", *undoable_ingests(catalogue)])
    newer = ledger.read_jobs(store, [job for job in ledger.job_ids(store) if job > recorded])
    return next((job.id for job in newer if job.kind == "ingest"), recorded or LAST)
