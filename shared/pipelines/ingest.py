"""The ingest job: photos are read and described in batches, then admitted all at once."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Literal, Self

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.changes import recorded
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.erasures import Erased
from viewcone.shared.catalogue.incoming import ERASED_PATH, FileMetadata, IncomingPhoto
from viewcone.shared.catalogue.ingestion import IngestCounts, Ingestion
from viewcone.shared.catalogue.records import Change
from viewcone.shared.catalogue.sync import Sync, Synced, finish_sync, follow_folders
from viewcone.shared.plans.requests import Plan, Report, Request
from viewcone.shared.plans.step_context import StepContext
from viewcone.shared.store.store import Store


class IngestReport(IngestCounts, Synced, Report):
    kind: Literal["ingest"] = "ingest"
    passed_over: int = 0
    notes: list[str] = []  # how its tables were read

    @property
    def error(self) -> str | None:
        return "some files did not go in" if self.failures else None


class IngestRequest(Request):
    queue = "ingest"
    kind: Literal["ingest"] = "ingest"
    incoming_photos: list[IncomingPhoto]
    # The incoming photos that the catalogue lacked. Only these are read.
    new_photos: list[str]
    restore: bool = False
    passed_over: int = 0  # files that are not photos
    notes: list[str] = []
    sync: Sync | None = None
    unchanged: int = 0  # files that a sync did not read

    def plan(self, store: Store, job_id: str, asked_at: datetime) -> Plan:
        from viewcone.shared.pipelines.steps.file_metadata import metadata_steps

        batches = metadata_steps(job_id, self.new_photos)

        def conclude(context: StepContext) -> IngestReport:
            found = {id_: it for step in batches for id_, it in context.read(step).photos.items()}
            change = Change(job_id, asked_at, is_ingest=True)
            admit = partial(self.admit, job_id=job_id, metadata_by_photo=found)
            return edit_catalogue(
                context.store.within(self.scope),
                lambda draft: recorded(draft, change, admit),
                context.commit,
            )

        return Plan(batches, conclude, commits=True)

    def admit(
        self, draft: Catalogue, job_id: str, metadata_by_photo: Mapping[str, FileMetadata]
    ) -> IngestReport:
        draft.last_ingest = max(draft.last_ingest or "", job_id)
        earlier = (
            follow_folders(draft, job_id, self.sync, self.incoming_photos, metadata_by_photo)
            if self.sync
            else {}
        )
        admitted = Ingestion(draft, job_id, self.restore, earlier).admit(
            self.incoming_photos, metadata_by_photo
        )
        synced = finish_sync(draft, job_id) if self.sync else Synced()
        admitted.failures = self.failures + admitted.failures
        admitted.added = max(admitted.added - synced.replaced, 0)
        admitted.already_in += self.unchanged
        synced.unread = self.sync.unread if self.sync else 0
        return IngestReport(
            **dict(admitted), **dict(synced), passed_over=self.passed_over, notes=self.notes
        )

    def needed_photos(self, store: Store) -> set[str]:
        return {incoming.photo for incoming in self.incoming_photos}

    def named_photos(self) -> set[str]:
        vacated = self.sync.vacated if self.sync else ()
        return {*vacated, *(incoming.photo for incoming in self.incoming_photos)}

    def paths_of(self, photos: Collection[str]) -> set[str]:
        return {incoming.source for incoming in self.incoming_photos if incoming.photo in photos}

    def cleared(self, erased: Erased) -> Self:
        incoming_photos = [
            IncomingPhoto(incoming.photo, ERASED_PATH, picture=incoming.picture)
            if incoming.photo in erased.photos
            else incoming
            for incoming in self.incoming_photos
        ]

        def without_erased(sources: dict[str, str]) -> dict[str, str]:
            return {id_: source for id_, source in sources.items() if id_ not in erased.photos}

        if sync := self.sync:
            vacated, carried = map(without_erased, (sync.vacated, sync.carried))
            sync = replace(sync, vacated=vacated, carried=carried)
        changes = {"incoming_photos": incoming_photos, "sync": sync}
        return super().cleared(erased).model_copy(update=changes)
