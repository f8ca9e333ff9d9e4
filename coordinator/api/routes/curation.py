"""Keeping the catalogue right: audits, erasure, undoing, the check set and held-out estimates."""

from functools import partial
from typing import Annotated

from fastapi import Form, Query
from pydantic import Field

from viewcone.coordinator.actions import audit, checks, fixes
from viewcone.coordinator.actions.erasure import ErasureReport, Selection, erase_photos
from viewcone.coordinator.actions.holdout import submit_holdout
from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.actions.listings import PhotoView, photo_views
from viewcone.coordinator.actions.undo import undo_ingest
from viewcone.coordinator.api.access import TheServer, guarded_router
from viewcone.coordinator.api.deliveries import DeliveryForm, delivery_of
from viewcone.coordinator.api.editing import Undoable
from viewcone.coordinator.api.routes.jobs import JobDetail, Starter
from viewcone.coordinator.api.routes.photos import UPLOAD_LIMIT, Chosen
from viewcone.coordinator.api.shapes import Body, Page, Paging
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.filing import require_filed_under
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.catalogue.undo import UndoReport
from viewcone.shared.errors import NotFoundError
from viewcone.shared.pipelines.audit import AuditResult

for_admins = guarded_router("Curation", Role.ADMIN)
for_uploads = guarded_router("Curation", Role.ADMIN, body_limit=UPLOAD_LIMIT)
for_curators = guarded_router("Curation", Role.ADMIN, for_scopes=True)
ROUTERS = for_curators, for_admins, for_uploads


class Verdict(Body):
    id: str
    """A suspect's or a pair's."""
    action: fixes.Action
    to: str | None = None
    """The landmark that a photo moves to, or the one of a pair that stays."""
    filed_under: str | None = None
    """The id of the photo's landmark, or `_unknown`, as you saw it. Any other gives 412."""


class Fixes(Body):
    fixes: Annotated[list[Verdict], Field(min_length=1)]


class Erasure(Body):
    photos: tuple[str, ...] = ()
    """Ids, own ids or source paths."""
    authors: tuple[str, ...] = ()
    filed_under: dict[str, str] = {}
    """By photo id, the landmark's id (or `_unknown`) that you saw. Any other gives 412."""
    dry_run: bool = False


class Holdout(Body):
    model: str | None = None
    """Train as this model was trained: by default, the published one."""
    keep_shoots: bool = True


@for_curators.post("/v1/audit", status_code=202)
def start_audit(server: TheServer, started: Starter) -> JobDetail:
    """Look for reference photos that are misfiled, and landmarks that are one."""
    return started(audit.submit_audit(server.store))


@for_curators.get("/v1/audit")
def read_audit(
    server: TheServer,
    dismissed: bool = False,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int | None, Query(ge=1)] = None,
) -> audit.AuditView:
    """What still stands of the latest audit."""
    job = audit.latest_audit(server.store)
    if not job or not isinstance(job.result, AuditResult):
        raise NotFoundError("there has been no audit yet: POST /v1/audit starts one")
    return audit.audit_view(read_catalogue(server.store), job.result, dismissed).part(offset, limit)


@for_curators.post("/v1/audit:apply")
def apply_fixes(asked: Fixes, edit: Undoable) -> fixes.FixReport:
    """Accept or dismiss an audit's suspects: all of these, or none."""
    given = [fixes.Fix(fix.id, fix.action, fix.to) for fix in asked.fixes]
    findings = [fix.id.removeprefix(audit.PAIR) for fix in given]
    seen = {fix.id: fix.filed_under for fix in asked.fixes if fix.filed_under}

    def apply(draft: Catalogue) -> fixes.FixReport:
        require_filed_under(draft, seen)
        return fixes.fix_draft(draft, given)

    return edit.run(apply, findings)


@for_curators.post("/v1/photos:erase", name="erase_photos")
def erase(erasure: Erasure, server: TheServer) -> ErasureReport:
    """Erase photos for good, from every model too."""
    is_unmoved = partial(require_filed_under, seen=erasure.filed_under, or_removed=False)
    selection = Selection(erasure.photos, erasure.authors, precondition=is_unmoved)
    return server.decoders.act(erase_photos, selection, erasure.dry_run)


@for_admins.post("/v1/jobs/{job_id}/undo", name="undo_ingest")
def undo(job_id: str, server: TheServer) -> UndoReport:
    """Take an ingest back. `last` stands for the latest."""
    return undo_ingest(server.store, job_id)


@for_uploads.post("/v1/checks")
def add_checks(
    form: Annotated[DeliveryForm, Form(media_type="multipart/form-data")], server: TheServer
) -> checks.ChecksReport:
    """Add labelled photos that each new model is tried on before it is published."""
    with delivery_of(form, server.decoders) as delivery:
        return server.decoders.deliver(checks.add_checks, delivery)


@for_admins.get("/v1/checks")
def list_checks(server: TheServer, window: Paging) -> Page[PhotoView]:
    """The check set."""
    catalogue = read_catalogue(server.store)
    return window.of(catalogue.checks.values(), lambda page: photo_views(catalogue, page))


@for_admins.post("/v1/checks:remove")
def remove_checks(chosen: Chosen, edit: Undoable) -> dict[str, int]:
    """Take photos out of the check set."""

    def remove(draft: Catalogue) -> int:
        require_filed_under(draft, chosen.filed_under)
        there = [it for it in chosen.photos if not chosen.skip_missing or it in draft.checks]
        return checks.withdraw_checks(draft, there)

    return {"removed": edit.run(remove)}


@for_admins.post("/v1/holdout", status_code=202)
def start_holdout(server: TheServer, started: Starter, holdout: Holdout | None = None) -> JobDetail:
    """Estimate a model's accuracy with no test set. The result has each photo's outcome."""
    job = submit_holdout(server.store, **dict(holdout or Holdout()))
    return started(job)
