"""Taking an ingest back."""

from viewcone.shared.catalogue import undoing
from viewcone.shared.catalogue.editing import edit_catalogue
from viewcone.shared.catalogue.records import Catalogue
from viewcone.shared.catalogue.undoing import UndoReport, undoable_ingests
from viewcone.shared.errors import ConflictError, NotFoundError
from viewcone.shared.jobs import ledger
from viewcone.shared.store.store import Store

LAST = "last"


def undo_ingest(store: Store, reference: str) -> UndoReport:
    """Undo the ingest job with this id, or `last`. It works after the job's record has expired."""
    running = ledger.open_job_ids(store)

    def edit(draft: Catalogue) -> UndoReport:
        ingests = undoable_ingests(draft)
        job = ingests[0] if reference == LAST and ingests else reference
        if job in running:
            raise ConflictError(f"job {job} has not ended: wait for it, or cancel it")
        if job not in ingests:
            latest = f"; the latest that can be undone is {ingests[0]}" if ingests else ""
            raise NotFoundError(f"the catalogue holds nothing from an ingest '{job}'{latest}")
        return undoing.undo_ingest(draft, job)

    return edit_catalogue(store, edit)
