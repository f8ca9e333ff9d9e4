"""What a curator learns from visitors: their photos, the field report, and what is missing."""

from typing import Annotated

from anyio import to_thread
from fastapi import Query, Response
from pydantic import Field

from viewcone.coordinator.actions.coverage import Errand, as_gpx, errands_of
from viewcone.coordinator.actions.inbox import review_photos
from viewcone.coordinator.actions.keys import Role
from viewcone.coordinator.api.access import TheServer, guarded_router
from viewcone.coordinator.api.editing import name_change
from viewcone.coordinator.api.shapes import Body, Page, Paging
from viewcone.shared.feedback.counts import KEPT_WEEKS
from viewcone.shared.feedback.inbox import MOST_PHOTOS, read_inbox
from viewcone.shared.feedback.replies import Decision, FieldReport, InboxItem, ReviewReport
from viewcone.shared.feedback.report import WEEKS, field_report

for_curators = guarded_router("Field", Role.ADMIN, for_scopes=True)
ROUTERS = (for_curators,)


class Review(Body):
    photos: Annotated[list[str], Field(min_length=1, max_length=MOST_PHOTOS)]
    """The ids of photos in the inbox."""
    decision: Decision
    """What the photos become. A negative is a photo of no landmark."""
    landmark: str | None = None
    """The landmark to file a reference or a check under, instead of the one the visitor gave."""


@for_curators.get("/v1/inbox")
def list_inbox(server: TheServer, window: Paging) -> Page[InboxItem]:
    """List the visitors' photos that wait for review, most useful first."""
    return window.of(read_inbox(server.store), list)


@for_curators.get(
    "/v1/inbox/{photo_id}/thumbnail",
    response_class=Response,
    responses={200: {"content": {"image/jpeg": {}}}},
)
async def read_inbox_thumbnail(photo_id: str, server: TheServer) -> Response:
    """Get a photo in the inbox as a small JPEG with no metadata."""
    make, limiter = server.decoders.inbox_thumbnail, server.decoder_threads
    jpeg = await to_thread.run_sync(make, photo_id, limiter=limiter)
    return Response(jpeg, media_type="image/jpeg")


@for_curators.post("/v1/inbox:review")
def review_inbox(review: Review, server: TheServer, response: Response) -> ReviewReport:
    """Accept visitors' photos as references, checks or negatives, or reject them.

    Accepting a photo does not let apps see it. For ten minutes, an undo puts the photos back in the
    inbox. After that, a rejected photo is deleted.
    """
    report = server.decoders.act(review_photos, review.photos, review.decision, review.landmark)
    name_change(response, report.change)
    return report


@for_curators.get("/v1/field")
def read_field_report(
    server: TheServer,
    window: Paging,
    weeks: Annotated[
        int, Query(ge=1, le=KEPT_WEEKS, description="How many weeks the report covers.")
    ] = WEEKS,
) -> FieldReport:
    """Get how each landmark has fared with visitors. Those that most need attention come first."""
    server.counter.save()
    report = field_report(server.store, weeks)
    return report.model_copy(update=dict(window.of(report.items, list)))


@for_curators.get("/v1/coverage")
def list_coverage(
    server: TheServer,
    window: Paging,
    landmark: Annotated[str | None, Query(description="List only this landmark's gaps.")] = None,
) -> Page[Errand]:
    """List what to photograph next, most useful first."""
    server.counter.save()
    return window.of(errands_of(server.store, landmark), list)


@for_curators.get("/v1/coverage:gpx", response_class=Response)
def export_coverage(server: TheServer) -> Response:
    """Download what to photograph next as GPX waypoints, for a map app."""
    return Response(as_gpx(errands_of(server.store)), media_type="application/gpx+xml")
