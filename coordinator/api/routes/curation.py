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
    """The id of a suspect photo or of a pair of landmarks, from `GET /v1/audit`."""
    action: fixes.Action
    """A photo can be moved or removed, a pair can be merged, and either can be dismissed."""
    to: str | None = None
    """The landmark that a photo moves to, or the one of a pair that stays."""
    filed_under: str | None = None
    """The id of the landmark, or `_unknown`, that you saw the photo under.

    If it has been moved since, the reply is 412 and nothing is done.
    """


class Fixes(Body):
    fixes: Annotated[list[Verdict], Field(min_length=1)]


class Erasure(Body):
    photos: tuple[str, ...] = ()
    """The photos' ids, own ids or source paths."""
    authors: tuple[str, ...] = ()
    """Every photo by these authors is erased too."""
    filed_under: dict[str, str] = {}
    """Maps a photo's id to the id of the landmark, or `_unknown`, that you saw it under.

    If a photo has been moved since, the reply is 412 and nothing is done.
    """
    dry_run: bool = False
    """List what would be erased, and erase nothing."""


class Holdout(Body):
    model: str | None = None
    """The id of the model whose training options are used. The default is the published model."""
    keep_shoots: bool = True
    """Hold out the photos of one shoot together.

    Splitting them shows weak landmarks, but does not estimate how visitors will fare.
    """


@for_curators.post("/v1/audit", status_code=202)
def start_audit(server: TheServer, started: Starter) -> JobDetail:
    """Start a job that looks for misfiled reference photos, and for landmarks that are the same."""
    return started(audit.submit_audit(server.store))


@for_curators.get("/v1/audit")
def read_audit(
    server: TheServer,
    dismissed: Annotated[bool, Query(description="Also list dismissed findings.")] = False,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int | None, Query(ge=1)] = None,
) -> audit.AuditView:
    """Get the findings of the latest audit that have not been dealt with yet.

    Pairs of landmarks come before suspect photos, and `offset` and `limit` count both.
    """
    job = audit.latest_audit(server.store)
    if not job or not isinstance(job.result, AuditResult):
        raise NotFoundError("there has been no audit yet: POST /v1/audit starts one")
    return audit.audit_view(read_catalogue(server.store), job.result, dismissed).part(offset, limit)


@for_curators.post("/v1/audit:apply")
def apply_fixes(asked: Fixes, edit: Undoable) -> fixes.FixReport:
    """Accept or dismiss an audit's findings. If one of the fixes fails, none is applied."""
    given = [fixes.Fix(fix.id, fix.action, fix.to) for fix in asked.fixes]
    findings = [fix.id.removeprefix(audit.PAIR) for fix in given]
    seen = {fix.id: fix.filed_under for fix in asked.fixes if fix.filed_under}

    def apply(draft: Catalogue) -> fixes.FixReport:
        require_filed_under(draft, seen)
        return fixes.fix_draft(draft, given)

    return edit.run(apply, findings)


@for_curators.post("/v1/photos:erase", name="erase_photos")
def erase(erasure: Erasure, server: TheServer) -> ErasureReport:
    """Erase photos for good, from every model too. This cannot be undone."""
    is_unmoved = partial(require_filed_under, seen=erasure.filed_under, or_removed=False)
    selection = Selection(erasure.photos, erasure.authors, precondition=is_unmoved)
    return server.decoders.act(erase_photos, selection, erasure.dry_run)


@for_admins.post("/v1/jobs/{job_id}/undo", name="undo_ingest")
def undo(job_id: str, server: TheServer) -> UndoReport:
    """Undo an ingest by its job's id. The id `last` stands for the latest ingest."""
    return undo_ingest(server.store, job_id)


@for_uploads.post("/v1/checks")
def add_checks(
    form: Annotated[DeliveryForm, Form(media_type="multipart/form-data")], server: TheServer
) -> checks.ChecksReport:
    """Add labelled photos to the check set.

    Each new model is tried on them before it is published.
    """
    with delivery_of(form, server.decoders) as delivery:
        return server.decoders.deliver(checks.add_checks, delivery)


@for_admins.get("/v1/checks")
def list_checks(server: TheServer, window: Paging) -> Page[PhotoView]:
    """List the photos of the check set."""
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
    """Start a job that estimates a model's accuracy by holding out reference photos.

    It needs no test set. Its result has each photo's outcome.
    """
    job = submit_holdout(server.store, **dict(holdout or Holdout()))
    return started(job)
